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
    private static final long FIRST_PATIENCE_NANOS = Seconds.toNanos(0.5);

    private static final long MAX_PATIENCE_NANOS = Seconds.toNanos(60);

    /** A refusal that pauses the whole pool makes a try dearer, so the cap stands this many times the pause. */
    private static final double PATIENCE_PER_PAUSE = 10;

    private int limit = NONE;

    /** The count of running calls at which 429s have lately come, or 0. */
    private int suspect;

    /** What the limit returns to after a refusal: the suspect, or a little less if that too was refused. */
    private int safe;

    /** How many runs of 429s since the first have come at that count. */
    private int confirmations;

    /** The most calls that were running at once since the first, with none refused. */
    private int peak;

    /** How far off the count of running calls may be because other replicas' calls are heard of late. */
    private double countError;

    private long throttledNanos = -1;
    private long pauseNanos;
    private long stepNanos;
    private long raiseAtNanos;

    int limit() {
        return limit;
    }

    void setPeersInFlight(int calls) {
        countError = Math.sqrt(calls);
    }

    /** A call completed; {@code crowded} is whether the limit was holding others back. */
    void completed(Ticket ticket, boolean crowded, long now) {
        // After a refusal, some of the calls that it was granted beside turn out not to have been running.
        if (throttledNanos < ticket.grantedNanos) {
            peak = Math.max(peak, ticket.alongside + 1);
        }
        if (limit != NONE && crowded && now >= raiseAtNanos) {
            limit++;
            stepNanos /= 2;
            raiseAtNanos = now + stepNanos;
        }
    }

    /** Takes in a 429 that no budget accounts for, and says whether the cap does. */
    boolean explainThrottle(Ticket ticket, int inFlight, Failure failure, long now) {
        if (ticket.grantedNanos < throttledNanos) {
            // Once the last refusal of a burst is in, what is left is what the provider took.
            if (limit == NONE) {
                suspect(Math.min(suspect, inFlight));
            }
            return limit != NONE;
        }
        throttledNanos = now;
        pauseNanos = failure.retryAfterNanos();
        if (isAtSuspect(Math.min(ticket.alongside, inFlight), Math.max(ticket.alongside, inFlight))
                && !isTimed(failure)) {
            if (limit > safe) {
                confirmations++;
            }
            safe = Math.max(1, Math.min(Math.min(safe, limit - 1), Math.max(ticket.alongside, inFlight)));
            enforce(now);
            return true;
        }
        confirmations = Math.max(0, confirmations - 2);
        if (confirmations == 0) {
            suspect(Math.max(ticket.alongside, inFlight));
        }
        return limit != NONE;
    }

    /** Our count runs ahead of the provider's by the calls and replies on the wire. */
    private boolean isAtSuspect(int least, int most) {
        double tolerance = 1 + suspect * 0.04 + countError;
        return most > 0
                && suspect > 0
                && most >= Math.max(suspect, peak - 1) - tolerance
                && least <= suspect + tolerance;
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
        peak = 0;
    }

    private void enforce(long now) {
        limit = safe;
        double first = Math.max((double) FIRST_PATIENCE_NANOS, PATIENCE_PER_PAUSE * pauseNanos);
        stepNanos = (long) Math.min((double) MAX_PATIENCE_NANOS, first * StrictMath.pow(4, confirmations - 1));
        raiseAtNanos = now + stepNanos;
    }
}
