package io.headgate.core.budget;

import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;

/**
 * A rate that was measured between 429s. Only another 429 can show that it is too low, so it is raised along a cubic
 * curve: slowly at first, and the more slowly the longer the measurement took.
 */
final class InferredBudget extends LocalBudget {
    private static final double BURST_SECONDS = 6;

    /** The rate doubles in this many times the span that it was measured over. */
    private static final double DOUBLING_SPANS = 3;

    private static final double MAX_DOUBLING_SECONDS = 90;

    /** A rate this many times the measured one, with no 429, is no limit. */
    private static final double OUTGROWN = 16;

    /** A rate that never gets this far ahead, for this long, does not even cover the first class, and may be far off. */
    private static final double ROOMY_SECONDS = 0.5;

    private static final long STARVED_NANOS = Seconds.toNanos(2);

    private final double measuredPerSecond;
    private final double measuredOverSeconds;
    private final long measuredNanos;
    private double doublingSeconds;
    private long roomyNanos;

    /** Starts empty, and is raised as if measured over {@code trustedSeconds} for as long as it leaves some room. */
    InferredBudget(
            Meter meter,
            double[] weights,
            double perSecond,
            double measuredOverSeconds,
            double trustedSeconds,
            long now) {
        super(
                "learned-",
                meter,
                weights,
                BudgetStatus.Source.LEARNED,
                new Bucket(perSecond * BURST_SECONDS, perSecond, now));
        this.measuredPerSecond = perSecond;
        this.measuredOverSeconds = measuredOverSeconds;
        this.doublingSeconds = doublingAfter(Math.max(measuredOverSeconds, trustedSeconds));
        this.roomyNanos = now;
        this.measuredNanos = now;
        bucket.set(0, now);
    }

    private static double doublingAfter(double spanSeconds) {
        return Math.min(MAX_DOUBLING_SECONDS, DOUBLING_SPANS * spanSeconds);
    }

    LearnedState.Inferred saved() {
        return new LearnedState.Inferred(meter(), measuredPerSecond);
    }

    boolean isOutgrown(long now) {
        return growth(now) > OUTGROWN;
    }

    private double growth(long now) {
        double age = Seconds.of(now - measuredNanos) / doublingSeconds;
        return 1 + age * age * age;
    }

    @Override
    public long readyAt(Estimate call, double keep, long now) {
        if (level(now) >= ROOMY_SECONDS * measuredPerSecond) {
            roomyNanos = now;
        } else if (now - roomyNanos > STARVED_NANOS) {
            doublingSeconds = doublingAfter(measuredOverSeconds);
        }
        double perSecond = measuredPerSecond * growth(now);
        bucket.resize(capacity(), perSecond, now);
        return super.readyAt(call, keep, now);
    }

    /**
     * The floor is sized from the refill, and would swallow the growth if it grew along. It is no larger in a new pool:
     * the provider's bucket may be shallow, and what overflows it is missing from the next measurement.
     */
    @Override
    public double floorScale(double poolAgeSeconds) {
        return measuredPerSecond / perSecond();
    }
}
