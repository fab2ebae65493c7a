package io.headgate.core.admission;

import io.headgate.core.budget.Seconds;

/** How long a learned cap stands before more slots are tried. The scheduler's lock owns it. */
final class Patience {
    private static final double FIRST_SECONDS = 1;
    private static final double MAX_SECONDS = 60;

    /** A refusal that pauses the whole pool makes a try dearer, so the cap stands this many times the pause. */
    private static final double PAUSES = 40;

    /** Each refused try multiplies it by this. */
    private static final double GROWTH = 8;

    /** A cap that does harm may be chance, so it stands this long at most, which grows more slowly. */
    private static final double HARMFUL_SECONDS = 2;

    private static final double HARMFUL_GROWTH = 4;

    /** A try must have had time to be refused before the next, or the limit runs away from the cap. */
    private static final double SHORTEST_SECONDS = 0.1;

    /** The same where replicas share the slots, and a new one must first be leased and filled. */
    private static final double SHORTEST_SHARED_SECONDS = 3;

    private double seconds;
    private double harmfulSeconds;
    private long sinceNanos;

    void restart(long pauseNanos, int confirmations, long now) {
        double first = Math.max(FIRST_SECONDS, PAUSES * Seconds.of(pauseNanos));
        int refusedTries = Math.max(0, confirmations - 1);
        seconds = Math.min(MAX_SECONDS, first * StrictMath.pow(GROWTH, refusedTries));
        harmfulSeconds = Math.min(seconds, HARMFUL_SECONDS * StrictMath.pow(HARMFUL_GROWTH, refusedTries));
        sinceNanos = now;
    }

    /** Whether a try is due. The next then comes sooner. */
    boolean runsOut(boolean harmful, boolean shared, long now) {
        double due = harmful ? harmfulSeconds : seconds;
        if (Seconds.of(now - sinceNanos) < Math.max(due, shared ? SHORTEST_SHARED_SECONDS : SHORTEST_SECONDS)) {
            return false;
        }
        seconds = due / 2;
        harmfulSeconds = Math.min(seconds, harmfulSeconds / 4);
        sinceNanos = now;
        return true;
    }
}
