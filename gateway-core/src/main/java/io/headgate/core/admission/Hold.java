package io.headgate.core.admission;

import io.headgate.core.budget.Budget;
import io.headgate.core.budget.Seconds;
import io.headgate.core.call.WaitCause;
import org.jspecify.annotations.Nullable;

/** What keeps one call from one channel the longest, and until when. Reused, so that checking allocates nothing. */
final class Hold {
    /** The wait ends on an event, such as a call's finishing, and not at a known time. */
    static final long UNKNOWN = Long.MAX_VALUE;

    /** A call that waits no longer than this is on time. */
    static final long PROMPT_NANOS = Seconds.toNanos(0.5);

    long untilNanos;
    WaitCause cause = WaitCause.NONE;

    /** The limit's name for operators. */
    String limit = "";

    /** The pool that must refill, if that is the hold. */
    @Nullable
    SharedPool pool;

    /** Whether smaller calls may use the pool meanwhile. */
    boolean leavesGap;

    void clear(long now) {
        untilNanos = now;
        cause = WaitCause.NONE;
        pool = null;
        leavesGap = false;
    }

    boolean isHeld() {
        return cause != WaitCause.NONE;
    }

    void extend(long nanos, WaitCause newCause) {
        extend(nanos, newCause, newCause.label(), null, false);
    }

    void extend(long nanos, WaitCause newCause, Budget budget, SharedPool newPool) {
        extend(nanos, newCause, budget.name(), newPool, budget.isPerishable());
    }

    private void extend(long nanos, WaitCause newCause, String newLimit, @Nullable SharedPool newPool, boolean gap) {
        if (nanos > untilNanos) {
            untilNanos = nanos;
            cause = newCause;
            limit = newLimit;
            pool = newPool;
            leavesGap = gap;
        }
    }

    void copy(Hold other) {
        untilNanos = other.untilNanos;
        cause = other.cause;
        limit = other.limit;
        pool = other.pool;
        leavesGap = other.leavesGap;
    }
}
