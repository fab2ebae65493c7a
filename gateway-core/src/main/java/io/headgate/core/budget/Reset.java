package io.headgate.core.budget;

import io.headgate.core.provider.Reading;

/**
 * One reading as a point on a bucket's line: how much is missing, and how long that takes to refill.
 *
 * @param rounding how far {@code missing} may be off
 * @param least the shortest that the reset can have been when the provider read its counter, in seconds
 * @param most the longest
 */
record Reset(double limit, double missing, double rounding, double seconds, double least, double most) {
    /** The share by which two figures may differ and still agree. */
    static final double TOLERANCE = 0.02;

    private static final double ROUGH_SECONDS = 0.5;

    /** {@code callSeconds} is how long before now the provider may have made the reading. */
    static Reset of(Reading reading, double callSeconds) {
        double seconds = Seconds.of(reading.resetNanos());
        double error = 0.001 + Seconds.of(Math.max(0, reading.resetRoundingNanos()));
        // A reset in whole seconds may be a point in time, which was measured from now and not from then.
        double aged = isRough(reading) ? callSeconds : 0;
        return new Reset(
                (double) reading.limit(),
                (double) (reading.limit() - reading.remaining()),
                (double) reading.rounding(),
                seconds,
                seconds - error,
                seconds + error + aged);
    }

    static boolean isRough(Reading reading) {
        return Seconds.of(reading.resetRoundingNanos()) >= ROUGH_SECONDS;
    }

    double error() {
        return most - seconds;
    }

    /** The rate of a bucket that holds its whole limit. */
    double perSecond() {
        return missing / seconds;
    }

    /**
     * The least time that such a bucket takes to fill. Debt lengthens a reset unseen, so an empty one proves nothing.
     */
    double leastWindow() {
        return missing + rounding >= limit ? 0 : limit * least / (missing + missingError());
    }

    double mostWindow() {
        return missing > missingError() ? limit * most / (missing - missingError()) : Double.POSITIVE_INFINITY;
    }

    /** The two headers may have been worked out a call apart. */
    private double missingError() {
        return rounding + 1 + limit * TOLERANCE / 2;
    }

    /** A bucket's reset is no shorter for each token that is missing when more are. A window's is. */
    boolean bendsTo(Reset emptier) {
        return emptier.missing >= missing && emptier.mostWindow() * (1 + TOLERANCE) < leastWindow();
    }

    boolean fits(double windowSeconds) {
        double untilFull = missing / limit * windowSeconds;
        // Remaining is rounded down, so less may be missing than it shows.
        double slack = error() + TOLERANCE * seconds + rounding / limit * windowSeconds;
        return seconds <= untilFull + slack && seconds >= untilFull - windowSeconds / limit - slack;
    }
}
