package io.headgate.core.budget;

import io.headgate.core.provider.Reading;
import org.jspecify.annotations.Nullable;

/**
 * Works out from a budget's headers how it refills: continuously, and how fast, or all at once when a window turns
 * over. The scheduler's lock owns it.
 *
 * <p>In a bucket, reset is the time until full, so it is a falling straight line in {@code remaining} whose slope is
 * the rate. In a fixed window the two fall together. Neither test needs to know when the headers were sampled.
 */
final class Refill {
    /** In order of likelihood, since a rounded reset can fit several. */
    private static final double[] USUAL_WINDOWS_SECONDS = {60, 86_400, 3_600, 10, 1};

    private static final double TOLERANCE = 0.02;

    /** Readings that must contradict the present shape, on balance, before it changes. */
    private static final int CONVICTION = 3;

    private double limit;
    private double windowSeconds;
    private double capacityShare = 1;
    private int fixedVotes;
    private double longestResetSeconds;
    private @Nullable Reading reference;

    /** How far the reset of the reading in hand, and of the reference, may be off, in seconds. */
    private double resetError;

    private double referenceError;

    Refill(long limit, double windowSeconds, boolean fixed) {
        this.limit = limit;
        this.windowSeconds = windowSeconds;
        this.fixedVotes = fixed ? 1 : 0;
    }

    double limit() {
        return limit;
    }

    /** Less than the limit where a provider allows only a part of it in one burst. */
    double capacity() {
        return isFixedWindow() ? limit : limit * capacityShare;
    }

    double windowSeconds() {
        return windowSeconds;
    }

    double limitPerSecond() {
        return limit / windowSeconds;
    }

    /** What is added continuously, which in a fixed window is nothing. */
    double perSecond() {
        return isFixedWindow() ? 0 : limitPerSecond();
    }

    boolean isFixedWindow() {
        return fixedVotes > 0;
    }

    /** Whether two readings have been far enough apart to tell a bucket from a window. */
    boolean isKnown() {
        return fixedVotes != 0;
    }

    boolean isShortWindow() {
        return isFixedWindow() && windowSeconds < 60;
    }

    /** {@code callSeconds} is how long before now the provider may have made the reading. */
    void observe(Reading reading, double callSeconds) {
        // A reset in whole seconds may be a point in time, which was measured from now and not from then.
        double rounding = Seconds.of(Math.max(0, reading.resetRoundingNanos()));
        resetError = 0.001 + rounding + (rounding >= 0.5 ? callSeconds : 0);
        if (reading.limit() != limit) {
            limit = reading.limit();
            reference = null;
        }
        if (reading.resetNanos() > 0 && reading.remaining() < limit) {
            longestResetSeconds = Math.max(longestResetSeconds, Seconds.of(reading.resetNanos()));
            compareWithReference(reading);
            if (isFixedWindow()) {
                windowSeconds = shortestUsualWindowOver(longestResetSeconds - resetError);
            } else {
                fitUsualWindow(reading);
            }
        }
        if (reading.windowNanos() > 0) {
            windowSeconds = Seconds.of(reading.windowNanos());
        }
    }

    private void compareWithReference(Reading reading) {
        if (reference == null) {
            refer(reading);
            return;
        }
        double used = (double) reference.remaining() - reading.remaining();
        double later = Seconds.of(reading.resetNanos() - reference.resetNanos());
        double usedError = 2.0 * reading.rounding() + 1;
        double laterError = resetError + referenceError;
        if (Math.abs(used) <= usedError || Math.abs(later) <= laterError) {
            return;
        }
        if (used * later < 0) {
            fixedVotes = Math.min(CONVICTION, fixedVotes + 1);
            refer(reading);
        } else if (Math.abs(used) > 20 * usedError && Math.abs(later) > 20 * laterError) {
            fixedVotes = Math.max(-CONVICTION, fixedVotes - 1);
            refer(reading);
            if (!isFixedWindow()) {
                fitLine(reading, used / later);
            }
        }
    }

    private void refer(Reading reading) {
        reference = reading;
        referenceError = resetError;
    }

    /** For a bucket whose window is not a usual one, or whose capacity is not its limit. */
    private void fitLine(Reading reading, double perSecond) {
        if (fitsWindow(reading, windowSeconds)) {
            return;
        }
        double reset = Seconds.of(reading.resetNanos());
        if (Math.abs(perSecond / limitPerSecond() - 1) > 0.1) {
            double wholeBucket = (limit - reading.remaining()) / reset;
            windowSeconds = limit / (Math.abs(perSecond / wholeBucket - 1) < 0.1 ? wholeBucket : perSecond);
        }
        capacityShare = Math.min(1, (reading.remaining() + limitPerSecond() * reset) / limit);
    }

    private void fitUsualWindow(Reading reading) {
        if (capacityShare < 1 || fitsWindow(reading, windowSeconds)) {
            return;
        }
        for (double window : USUAL_WINDOWS_SECONDS) {
            if (fitsWindow(reading, window)) {
                windowSeconds = window;
                return;
            }
        }
    }

    private boolean fitsWindow(Reading reading, double window) {
        double reset = Seconds.of(reading.resetNanos());
        double untilFull = (limit - reading.remaining()) / limit * window;
        // Remaining is rounded down, so less may be missing than it shows.
        double slack = resetError + TOLERANCE * reset + reading.rounding() / limit * window;
        return reset <= untilFull + slack && reset >= Math.max(untilFull / 2, untilFull - window / limit) - slack;
    }

    private static double shortestUsualWindowOver(double seconds) {
        double shortest = Double.MAX_VALUE;
        for (double window : USUAL_WINDOWS_SECONDS) {
            if (window >= seconds) {
                shortest = Math.min(shortest, window);
            }
        }
        return shortest == Double.MAX_VALUE ? seconds : shortest;
    }
}
