package io.headgate.core.admission;

import io.headgate.core.budget.Seconds;
import io.headgate.core.provider.Failure;

/**
 * Finds a cap on concurrency that a provider shows only by 429s. Such a cap refuses at the same count of running calls
 * each time, and the provider is never seen to run many more; a rate limit does neither. The scheduler's lock owns it.
 */
final class HiddenCap {
    static final int NONE = Integer.MAX_VALUE;

    /** How long a new cap stands before one more slot is tried. Each refusal at the same count lengthens it. */
    private static final long FIRST_PATIENCE_NANOS = Seconds.toNanos(1);

    private static final double PATIENCE_GROWTH = 8;

    private static final long MAX_PATIENCE_NANOS = Seconds.toNanos(60);

    /** A refusal that pauses the whole pool makes a try dearer, so the cap stands this many times the pause. */
    private static final double PATIENCE_PER_PAUSE = 40;

    /** A cap that has been confirmed only once may be chance, so it is tried this much sooner if it does harm. */
    private static final int URGENCY = 10;

    /** A try must have had time to be refused before the next, or the limit runs away from the cap. */
    private static final long SHORTEST_STEP_NANOS = Seconds.toNanos(0.1);

    /** The share of the way to the present count that the peak falls with each 429 well below it. */
    private static final double PEAK_DECAY = 0.25;

    private int limit = NONE;

    /** The count of running calls at which 429s have lately come, or 0. */
    private int suspect;

    /** What the limit returns to after a refusal: the suspect, or a little less if that too was refused. */
    private int safe;

    /** How many runs of 429s since the first have come at that count. */
    private int confirmations;

    /** The most calls that have run at once, not counting from the grant of any that was then refused. */
    private int peak;

    /** How far off the count of running calls may be because other replicas' calls are heard of late. */
    private double countError;

    private long throttledNanos = -1;
    private long pauseNanos;
    private long stepNanos;
    private long steppedNanos;

    int limit() {
        return limit;
    }

    void setPeersInFlight(int calls) {
        countError = Math.sqrt(calls);
    }

    int peak() {
        return peak;
    }

    void running(int calls) {
        peak = Math.max(peak, calls);
    }

    /** A call completed while the limit held others back; {@code urgent} if it leaves little beside the first class. */
    void tryMore(boolean urgent, long now) {
        long patience = urgent && confirmations <= 1 ? stepNanos / URGENCY : stepNanos;
        if (now - steppedNanos >= Math.max(patience, SHORTEST_STEP_NANOS)) {
            limit++;
            stepNanos = patience / 2;
            steppedNanos = now;
        }
    }

    /**
     * Takes in a 429 that no budget accounts for, and says whether the cap does.
     *
     * @param onWire how many of the calls in flight are probably on their way, and not at the provider
     * @param doubtful whether another limit may account for it too, so that a cap should be tried again soon
     */
    boolean explainThrottle(Ticket ticket, int inFlight, double onWire, Failure failure, boolean doubtful, long now) {
        peak = Math.min(peak, ticket.peakBefore);
        if (ticket.grantedNanos < throttledNanos) {
            // Once the last refusal of a burst is in, what is left is what the provider took.
            if (limit == NONE) {
                suspect(Math.min(suspect, inFlight));
            }
            return limit != NONE;
        }
        throttledNanos = now;
        pauseNanos = doubtful ? 0 : failure.retryAfterNanos();
        int most = Math.max(ticket.alongside, inFlight);
        if (isAtSuspect(Math.min(ticket.alongside, inFlight), most, onWire) && !isTimed(failure)) {
            if (limit > safe) {
                confirmations++;
            }
            // Some of a run of tries may have stood before one was refused.
            int stood = limit == NONE ? safe : Math.max(safe, peak);
            safe = limit == safe + 1 ? safe : Math.max(1, Math.min(Math.min(stood, limit - 1), most));
            enforce(now);
            return true;
        }
        confirmations = Math.max(0, confirmations - 2);
        // The cap may have been lowered.
        peak -= (int) (PEAK_DECAY * Math.max(0, peak - inFlight));
        if (confirmations == 0) {
            suspect(most);
        }
        return limit != NONE;
    }

    /** Our count runs ahead of the provider's by the calls and replies on the wire, and by the slots being tried. */
    private boolean isAtSuspect(int least, int most, double onWire) {
        double tolerance = 1 + suspect * 0.04 + countError + onWire;
        return most > 0
                && suspect > 0
                && most >= Math.max(suspect, peak - 1) - tolerance
                && least <= (limit == NONE ? suspect : Math.max(suspect, limit)) + tolerance;
    }

    /** Only a refill can be foretold to a fraction of a second. */
    private static boolean isTimed(Failure failure) {
        return failure.retryAfterNanos() > 0 && failure.retryAfterNanos() % Seconds.toNanos(0.1) != 0;
    }

    void restore(int learned, long now) {
        suspect(learned == NONE ? 0 : learned);
        confirmations = learned == NONE ? 0 : 2;
        if (learned != NONE) {
            enforce(now);
        }
    }

    private void suspect(int running) {
        limit = NONE;
        suspect = running;
        safe = running;
    }

    private void enforce(long now) {
        limit = safe;
        double first = Math.max((double) FIRST_PATIENCE_NANOS, PATIENCE_PER_PAUSE * pauseNanos);
        stepNanos = (long)
                Math.min((double) MAX_PATIENCE_NANOS, first * StrictMath.pow(PATIENCE_GROWTH, confirmations - 1));
        steppedNanos = now;
    }
}
