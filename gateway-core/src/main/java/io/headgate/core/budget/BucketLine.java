package io.headgate.core.budget;

import io.headgate.core.provider.Reading;
import org.jspecify.annotations.Nullable;

/**
 * Fits a budget's headers to a bucket. There, reset is the time until full, so it is a falling straight line in
 * {@code remaining} whose slope is the rate, whenever the headers were sampled. The scheduler's lock owns it.
 */
final class BucketLine {
    /** In order of likelihood, since a rounded reset can fit several. */
    private static final double[] LIKELY_WINDOWS_SECONDS = {60, 86_400, 3_600, 10, 1};

    /** A slope is measured only between readings that are this many times their errors apart. */
    private static final double EXACT = 20;

    /** Readings that must contradict the present verdict, on balance, before it changes. */
    private static final int CONVICTION = 3;

    /** Rough readings say something about a short window once they differ by this share of the limit. */
    private static final double LEAST_RANGE = 0.1;

    /** They speak for a bucket once its reset has moved by this many times their error. */
    private static final double CLEAR_MOVE = 3;

    /** A rough reset this near may be all clock skew, and so is no sign of a slow bucket. */
    private static final double SKEW_SECONDS = 2;

    /** What all rough readings since their last vote allow of a bucket's window, and how much was missing in them. */
    private record Bounds(double leastWindow, double mostWindow, double leastMissing, double mostMissing) {
        static Bounds of(Reset reset) {
            return new Bounds(reset.leastWindow(), reset.mostWindow(), reset.missing(), reset.missing());
        }

        Bounds and(Reset reset) {
            return new Bounds(
                    Math.max(leastWindow, reset.leastWindow()),
                    Math.min(mostWindow, reset.mostWindow()),
                    Math.min(leastMissing, reset.missing()),
                    Math.max(mostMissing, reset.missing()));
        }

        boolean allow(double windowSeconds) {
            return windowSeconds >= leastWindow && windowSeconds <= mostWindow;
        }
    }

    private double limit;
    private double windowSeconds;
    private double capacityShare = 1;
    private int votesAgainst;
    private double lastSlope;
    private @Nullable Reset reference;
    private @Nullable Bounds bounds;

    /** The reading with the longest reset for each token that is missing. */
    private @Nullable Reset slowest;

    BucketLine(double limit, double windowSeconds) {
        this.limit = limit;
        this.windowSeconds = windowSeconds;
    }

    void restore(double knownCapacityShare) {
        capacityShare = knownCapacityShare;
    }

    double windowSeconds() {
        return windowSeconds;
    }

    /** Less than 1 where a provider allows only a part of its limit in one burst. */
    double capacityShare() {
        return capacityShare;
    }

    boolean isRefuted() {
        return votesAgainst > 0;
    }

    /** Whether two readings have been far enough apart to tell a bucket from a window. */
    boolean isDecided() {
        return votesAgainst != 0;
    }

    void voteAgainst() {
        votesAgainst = Math.min(CONVICTION, votesAgainst + 1);
    }

    private void voteFor() {
        votesAgainst = Math.max(-CONVICTION, votesAgainst - 1);
    }

    /** {@code callSeconds} is how long before now the provider may have made the reading. */
    void observe(Reading reading, double callSeconds) {
        Reset reset = Reset.of(reading, callSeconds);
        if (Reset.isRough(reading) && reset.seconds() <= SKEW_SECONDS && reset.leastWindow() > Refill.MINUTE_SECONDS) {
            return;
        }
        capacityShare = Math.max(capacityShare, 1 - reset.missing() / reset.limit() - Reset.TOLERANCE);
        if (reference == null || slowest == null || limit != reset.limit()) {
            capacityShare = limit == reset.limit() ? capacityShare : 1;
            limit = reset.limit();
            reference = reset;
            slowest = reset;
            bounds = null;
        }
        boolean stated = reading.windowNanos() > 0;
        windowSeconds = stated ? Seconds.of(reading.windowNanos()) : windowSeconds;
        compare(reset, reference, slowest);
        if (capacityShare < 1) {
            return;
        }
        if (Reset.isRough(reading)) {
            fitRoughly(reset, stated);
        } else if (!stated && !isRefuted()) {
            fitLikelyWindow(reset);
        }
    }

    private void compare(Reset reset, Reset earlier, Reset slow) {
        double used = reset.missing() - earlier.missing();
        double later = reset.seconds() - earlier.seconds();
        double apart = Math.min(
                Math.abs(used) / (2 * reset.rounding() + 1), Math.abs(later) / (reset.error() + earlier.error()));
        slowest = reset.leastWindow() > slow.leastWindow() ? reset : slow;
        if ((apart > 1 && used * later < 0)
                || reset.bendsTo(earlier)
                || earlier.bendsTo(reset)
                || slow.bendsTo(reset)) {
            voteAgainst();
            reference = reset;
            slowest = reset;
        } else if (apart > EXACT) {
            double slope = used / later;
            // Any two readings lie on some line, so its slope must have something else to agree with.
            boolean expected = isNear(slope, reset.perSecond()) || isNear(slope, reset.limit() / windowSeconds);
            if (isRefuted() ? expected && isNear(slope, lastSlope) : expected || isNear(slope, lastSlope)) {
                voteFor();
                fitLine(reset, slope);
            }
            reference = reset;
            lastSlope = slope;
        }
    }

    /** For a bucket whose window is not a usual one, or whose capacity is not its limit. */
    private void fitLine(Reset reset, double perSecond) {
        if (isRefuted() || reset.fits(windowSeconds)) {
            return;
        }
        if (!isNear(perSecond, reset.limit() / windowSeconds)) {
            windowSeconds = reset.limit() / (isNear(perSecond, reset.perSecond()) ? reset.perSecond() : perSecond);
        }
        capacityShare = Math.min(1, 1 - reset.missing() / reset.limit() + reset.seconds() / windowSeconds);
    }

    private static boolean isNear(double perSecond, double other) {
        return Math.abs(perSecond / other - 1) < 0.1;
    }

    private void fitLikelyWindow(Reset reset) {
        for (int i = 0; i < LIKELY_WINDOWS_SECONDS.length && !reset.fits(windowSeconds); i++) {
            windowSeconds = reset.fits(LIKELY_WINDOWS_SECONDS[i]) ? LIKELY_WINDOWS_SECONDS[i] : windowSeconds;
        }
    }

    /** Rough resets give no slope, but each bounds the time that the whole bucket takes to fill. */
    private void fitRoughly(Reset reset, boolean stated) {
        Bounds all = bounds == null ? Bounds.of(reset) : bounds.and(reset);
        bounds = all;
        double range = (all.mostMissing - all.leastMissing) / reset.limit();
        double fit = all.allow(windowSeconds) ? windowSeconds : stated ? 0 : usualWithin(all);
        // One rough reset that fits a short bucket fits the end of any window too.
        if (fit >= Refill.MINUTE_SECONDS || (fit > 0 && range > LEAST_RANGE)) {
            windowSeconds = fit;
        }
        if (fit == 0 && range > LEAST_RANGE) {
            voteAgainst();
            bounds = Bounds.of(reset);
        } else if (range > CLEAR_MOVE * LEAST_RANGE && fit * range > CLEAR_MOVE * reset.error()) {
            voteFor();
            bounds = Bounds.of(reset);
        }
    }

    /** A minute, or else the longest usual window, or 0. */
    private static double usualWithin(Bounds bounds) {
        return bounds.allow(Refill.MINUTE_SECONDS)
                ? Refill.MINUTE_SECONDS
                : Window.usualSeconds().filter(bounds::allow).max().orElse(0);
    }
}
