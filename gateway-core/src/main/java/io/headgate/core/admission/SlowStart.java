package io.headgate.core.admission;

import io.headgate.core.budget.Ramp;

/**
 * Paces calls to a pool whose level is unknown: when it is new, and after a 429 that no budget accounts for. Unknown is
 * neither full nor unlimited. The scheduler's lock owns it.
 */
final class SlowStart {
    /** Opens fully within 0.8 s, since a reply that is not streamed may bring the first headers a minute later. */
    private static final double TOP_CLASS_DOUBLING_SECONDS = 0.07;

    /** Lower classes can afford to wait for the first headers, and the budget keeps what they do not use. */
    private static final double UNANSWERED_DOUBLING_SECONDS = 1.5;

    private static final double ANSWERED_DOUBLING_SECONDS = 0.25;

    private final Ramp topClass = new Ramp(1);
    private final Ramp lowerClasses = new Ramp(1);
    private boolean answered;

    SlowStart() {
        topClass.restart(TOP_CLASS_DOUBLING_SECONDS);
        lowerClasses.restart(UNANSWERED_DOUBLING_SECONDS);
    }

    long readyAt(int rank, long now) {
        return ramp(rank).readyAt(now);
    }

    void sent(int rank, long now) {
        ramp(rank).sent(now);
    }

    void accepted(int rank) {
        if (!answered) {
            answered = true;
            lowerClasses.quicken(ANSWERED_DOUBLING_SECONDS);
        }
        ramp(rank).accepted();
    }

    /** Headers have shown the level. */
    void end() {
        topClass.end();
        lowerClasses.end();
    }

    void restart() {
        topClass.restart(TOP_CLASS_DOUBLING_SECONDS);
        lowerClasses.restart(ANSWERED_DOUBLING_SECONDS);
    }

    private Ramp ramp(int rank) {
        return rank == 0 ? topClass : lowerClasses;
    }
}
