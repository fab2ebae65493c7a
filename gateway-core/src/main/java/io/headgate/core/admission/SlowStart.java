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

    private static final double WAVE_SECONDS = 0.03;

    private final Ramp topClass = new Ramp(2);
    private final Ramp lowerClasses = new Ramp(1);
    private boolean answered;
    private boolean refused;

    SlowStart() {
        topClass.start(DOUBLING_SECONDS);
        lowerClasses.start(UNANSWERED_DOUBLING_SECONDS);
    }

    long readyAt(int rank, long waitedNanos, long now) {
        long readyAt = ramp(rank).readyAt(now);
        if (readyAt == now || rank > 0 || refused) {
            return readyAt;
        }
        return Math.min(
                readyAt, now - waitedNanos + Seconds.toNanos(MAX_HOLD_SECONDS + WAVE_SECONDS * topClass.doublings()));
    }

    void sent(int rank, long now) {
        ramp(rank).sent(now);
    }

    void accepted(int rank, long now) {
        if (refused) {
            return;
        }
        if (!answered) {
            answered = true;
            lowerClasses.quicken(DOUBLING_SECONDS, now);
        }
        ramp(rank).accepted(now);
    }

    /** A budget now says what may go. */
    void end() {
        topClass.end();
        lowerClasses.end();
    }

    /** From here on an accepted call earns nothing, since the provider has shown that it has a limit. */
    void restart() {
        refused = true;
        topClass.start(DOUBLING_SECONDS * 0.6);
        lowerClasses.start(DOUBLING_SECONDS * 1.2);
    }

    private Ramp ramp(int rank) {
        return rank == 0 ? topClass : lowerClasses;
    }
}
