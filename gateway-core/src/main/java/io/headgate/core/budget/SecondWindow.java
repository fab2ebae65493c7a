package io.headgate.core.budget;

/**
 * A provider's fixed window of one second, and what has been sent in it. Only a 429's Retry-After shows where it turns.
 * The scheduler's lock owns it.
 */
final class SecondWindow {
    private static final long LENGTH_NANOS = Seconds.toNanos(1);

    /** Calls do not take equally long to arrive, so none is sent this close to a turn. */
    private static final long JITTER_NANOS = Seconds.toNanos(0.02);

    /** A slower refusal was held up, and says little about where the window turns. */
    private static final long MAX_ROUND_TRIP_NANOS = Seconds.toNanos(0.15);

    /** Lower classes fill only the end of a window, so a higher call that finds it full is still on time. */
    private static final long FILL_NANOS = Seconds.toNanos(0.35);

    /** A call that is sent in the last {@code blindNanos} before this may be counted in either window. */
    private long endNanos;

    private final long blindNanos;
    private double used;

    /** The window that refused a call, and so is full. */
    SecondWindow(long sentNanos, long retryAfterNanos, long now) {
        long roundTrip = Math.min(now - sentNanos, MAX_ROUND_TRIP_NANOS);
        endNanos = now + retryAfterNanos;
        blindNanos = roundTrip + JITTER_NANOS;
        used = Double.POSITIVE_INFINITY;
    }

    /** Whether a hint can be the time to the end of such a window. */
    static boolean canEndIn(long retryAfterNanos) {
        return retryAfterNanos > 0 && retryAfterNanos < LENGTH_NANOS;
    }

    /** Whether the two turn at the same point of each second. */
    boolean isInStepWith(SecondWindow other) {
        long offset = Math.floorMod(endNanos - other.endNanos, LENGTH_NANOS);
        return Math.min(offset, LENGTH_NANOS - offset) <= Math.max(blindNanos, other.blindNanos);
    }

    /** An empty window takes any call; one that needs most of a window cannot wait for the end. */
    long readyAt(double charge, double size, boolean yields, long now) {
        turn(now);
        long closesNanos = endNanos - blindNanos;
        if (now >= closesNanos || (used > 0 && used + charge > size)) {
            return endNanos;
        }
        return yields && (used > 0 || charge <= size / 2) ? Math.max(now, closesNanos - FILL_NANOS) : now;
    }

    void take(double charge, long now) {
        turn(now);
        used += Math.max(0, charge);
    }

    private void turn(long now) {
        if (now >= endNanos) {
            endNanos += ((now - endNanos) / LENGTH_NANOS + 1) * LENGTH_NANOS;
            used = 0;
        }
    }
}
