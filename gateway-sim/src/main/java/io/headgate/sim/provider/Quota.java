package io.headgate.sim.provider;

import io.headgate.core.call.Label;
import io.headgate.core.provider.Meter;
import java.time.Duration;

/**
 * One limit that a provider enforces.
 *
 * @param slice true for a short limit that enforces a longer one; no header shows it, and it is not counted as quota
 */
public record Quota(Meter meter, long limit, Duration period, Refill refill, boolean slice) {
    public enum Refill {
        /** A token bucket. */
        CONTINUOUS,
        /** A counter that is cleared when the period turns over. */
        FIXED_WINDOW,
        /** Each charge comes back one period after it was made. */
        SLIDING_WINDOW,
        /** The same, but its reset is the time until the next charge comes back, and not the last. */
        SLIDING_LOG
    }

    public static Quota of(Meter meter, long limit, Duration period) {
        return new Quota(meter, limit, period, Refill.CONTINUOUS, false);
    }

    public static Quota tokensPerMinute(long limit) {
        return of(Meter.TOKENS, limit, Duration.ofMinutes(1));
    }

    public static Quota requestsPerMinute(long limit) {
        return of(Meter.REQUESTS, limit, Duration.ofMinutes(1));
    }

    public Quota refilled(Refill how) {
        return new Quota(meter, limit, period, how, slice);
    }

    /** One second's worth of this quota, to be enforced beside it. */
    public Quota perSecondSlice(Refill how) {
        return new Quota(meter, Math.max(1, limit / period.toSeconds()), Duration.ofSeconds(1), how, true);
    }

    /** Such as "tokens per min" or "requests per day". */
    public String label() {
        long seconds = period.toSeconds();
        String unit = seconds == 60 ? "min" : seconds == 86_400 ? "day" : seconds + " s";
        return Label.of(meter).replace('_', ' ') + " per " + unit;
    }
}
