package io.headgate.core.admission;

import io.headgate.core.call.WaitCause;
import org.jspecify.annotations.Nullable;

/** What keeps one call from one channel the longest, and until when. Reused, so that checking allocates nothing. */
final class Hold {
    /** The wait ends on an event, such as a call's finishing, and not at a known time. */
    static final long UNKNOWN = Long.MAX_VALUE;

    long untilNanos;
    WaitCause cause = WaitCause.NONE;

    /** The limit's name for operators. */
    String limit = "";

    /** The pool that must refill, if that is the hold. */
    @Nullable
    SharedPool pool;

    void clear(long now) {
        untilNanos = now;
        cause = WaitCause.NONE;
        pool = null;
    }

    boolean isHeld() {
        return cause != WaitCause.NONE;
    }

    void extend(long nanos, WaitCause newCause) {
        extend(nanos, newCause, newCause.label(), null);
    }

    void extend(long nanos, WaitCause newCause, String newLimit, @Nullable SharedPool newPool) {
        if (nanos > untilNanos) {
            untilNanos = nanos;
            cause = newCause;
            limit = newLimit;
            pool = newPool;
        }
    }

    void copy(Hold other) {
        untilNanos = other.untilNanos;
        cause = other.cause;
        limit = other.limit;
        pool = other.pool;
    }
}
