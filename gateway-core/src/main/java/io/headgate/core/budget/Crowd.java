package io.headgate.core.budget;

import io.headgate.core.provider.Meter;
import org.jspecify.annotations.Nullable;

/**
 * Calls that were sent at about one moment, and so may have reached the provider in any order, together with those just
 * before and after, each weighted by the chance of trading places. The scheduler's lock owns it.
 */
final class Crowd {
    /** Calls sent this far apart trade places half as often as calls sent together. */
    private static final long JITTER_NANOS = Seconds.toNanos(0.015);

    /** How many earlier crowds a new call is taken to be able to overtake. */
    private static final int REACH = 3;

    private final long startNanos;
    private @Nullable Crowd earlier;
    private double calls;
    private double squaredTokens;

    Crowd(long startNanos) {
        this.startNanos = startNanos;
    }

    /** Adds a call that is sent now, and returns the crowd that it belongs to: this one or a new one. */
    Crowd join(Estimate call, long now) {
        Crowd own = now - startNanos < JITTER_NANOS / 2 ? this : next(now);
        Crowd crowd = own;
        for (int reach = 0; crowd != null; reach++) {
            double chance = crowd == own ? 0.5 : chanceOfSwap(now - crowd.startNanos);
            crowd.calls += chance;
            crowd.squaredTokens += chance * squaredTokens(call);
            crowd.earlier = reach < REACH ? crowd.earlier : null;
            crowd = crowd.earlier;
        }
        return own;
    }

    private Crowd next(long now) {
        double kept = 2 * chanceOfSwap(now - startNanos);
        Crowd next = new Crowd(now);
        next.earlier = this;
        next.calls = calls * kept;
        next.squaredTokens = squaredTokens * kept;
        return next;
    }

    /** What the others in the crowd add to the variance of the sample that {@code member} brings back. */
    double varianceFor(Estimate member, Meter meter) {
        return variance(calls - 0.5, squaredTokens - squaredTokens(member) / 2, meter);
    }

    /** The same for a sample in a reply that arrives now, which may not count calls that were sent a while ago. */
    double varianceAt(long now, Meter meter) {
        double kept = 2 * chanceOfSwap((now - startNanos) / 2);
        return variance(calls * kept, squaredTokens * kept, meter);
    }

    private static double variance(double calls, double squaredTokens, Meter meter) {
        double independent = meter == Meter.REQUESTS ? calls : meter == Meter.OUTPUT_TOKENS ? 0 : squaredTokens;
        // In a large burst a call does not trade places with each of the others by itself, but moves past many.
        return Math.max(0, independent * (1 + calls / 2));
    }

    private static double chanceOfSwap(long gapNanos) {
        double gap = (double) gapNanos / JITTER_NANOS;
        return 0.5 / (1 + gap * gap * gap);
    }

    /** Whether the cap is charged may not be known yet, so half of it counts. */
    private static double squaredTokens(Estimate call) {
        double tokens = call.input() + call.cap() / 2;
        return tokens * tokens;
    }
}
