package io.headgate.core.admission;

import io.headgate.core.budget.Ramp;
import io.headgate.core.budget.Seconds;

/**
 * Paces calls to a pool whose level is unknown: when it is new, and after a 429 that no budget accounts for. Unknown is
 * neither full nor unlimited. The scheduler's lock owns it.
 */
final class SlowStart {
    private static final double DOUBLING_SECONDS = 0.25;

    /** Lower classes can afford to wait for the first headers, and the budget keeps what they do not use. */
    private static final double UNANSWERED_DOUBLING_SECONDS = 1.5;

    /**
     * A reply that is not streamed may bring the first headers a minute later, so the first class waits for them this
     * long at most, and a little longer for each doubling of the calls sent, so that a burst still leaves in waves.
     */
    private static final double MAX_HOLD_SECONDS = 0.5;

    /** A 429 may pause the first class too, so while that is about, lower ones approach the limit gently. */
    private static final double CONTESTED_DOUBLING_SECONDS = 0.3;

    private static final double WAVE_SECONDS = 0.03;

    /** How a backlog that waited for the first headers is let go, and for how long at most. */
    private static final double REPORTED_DOUBLING_SECONDS = 0.15;

    private static final double BACKLOG_SECONDS = 2;

    private final Ramp topClass = new Ramp();
    private final Ramp lowerClasses = new Ramp();
    private boolean answered;
    private boolean refused;

    /** Whether the first class uses the pool. */
    private boolean contested;

    /** Whether a lower class has been held back. */
    private boolean backlogged;

    private long yieldUntilNanos;

    SlowStart() {
        topClass.start(2, DOUBLING_SECONDS);
        lowerClasses.start(1, UNANSWERED_DOUBLING_SECONDS);
    }

    long readyAt(int rank, long waitedNanos, long now) {
        long readyAt = ramp(rank).readyAt(now);
        backlogged |= rank > 0 && readyAt > now;
        if (rank > 0 && contested) {
            return Math.max(readyAt, yieldUntilNanos);
        }
        if (readyAt == now || rank > 0 || refused) {
            return readyAt;
        }
        return Math.min(
                readyAt, now - waitedNanos + Seconds.toNanos(MAX_HOLD_SECONDS + WAVE_SECONDS * topClass.doublings()));
    }

    void sent(int rank, long now) {
        contested |= rank == 0;
        ramp(rank).sent(now);
    }

    void accepted(int rank, long now) {
        if (refused) {
            return;
        }
        if (!answered) {
            answered = true;
            lowerClasses.quicken(contested ? CONTESTED_DOUBLING_SECONDS : DOUBLING_SECONDS, now);
        }
        if (rank == 0 || !contested) {
            ramp(rank).accepted(now);
        }
    }

    /** The first class has lost another pool until then, and will need all that this one has. */
    void yieldUntil(long nanos) {
        yieldUntilNanos = nanos;
    }

    /** The first headers have come. They do not show a limit per second, so a backlog still leaves in waves. */
    void reported(long now) {
        topClass.end();
        lowerClasses.quicken(REPORTED_DOUBLING_SECONDS, now);
        lowerClasses.endBy(backlogged ? now + Seconds.toNanos(BACKLOG_SECONDS) : now);
        yieldUntilNanos = 0;
        answered = true;
    }

    /** A budget now says what may go. */
    void end() {
        topClass.end();
        lowerClasses.end();
    }

    /**
     * From here on an accepted call earns nothing, since the provider has shown that it has a limit. It took the
     * {@code running} calls, so the first class, which has waited out a pause, starts with half as many.
     */
    void restart(int running) {
        refused = true;
        topClass.start(Math.max(2, running / 2), DOUBLING_SECONDS * 0.6);
        lowerClasses.start(1, DOUBLING_SECONDS * 1.2);
    }

    private Ramp ramp(int rank) {
        return rank == 0 ? topClass : lowerClasses;
    }
}
