package io.headgate.core.budget;

/** Converts between the clock's nanoseconds and the seconds that rates are given in. */
public final class Seconds {
    /** Later than any wait, and small enough to add to a clock reading without overflow. */
    private static final long LONGEST_NANOS = Long.MAX_VALUE / 4;

    private Seconds() {}

    public static double of(long nanos) {
        return nanos * 1e-9;
    }

    /** Rounds up, so that a timer set for the result finds the wait over. */
    public static long toNanos(double seconds) {
        return Math.min((long) Math.ceil(seconds * 1e9), LONGEST_NANOS);
    }
}
