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

    /**
     * A rate that never gets this far ahead, for this long, does not even cover the first class, and may be far off.
     */
    private static final double ROOMY_SECONDS = 0.5;

    private static final long STARVED_NANOS = Seconds.toNanos(2);

    /**
     * @param trustedSeconds it is raised as if measured over this long, for as long as it leaves some room
     * @param doubtful whether it may be far too low, so that calls which leave no floor may draw twice the rate
     */
    record Rate(double perSecond, double spanSeconds, double trustedSeconds, boolean doubtful) {
        static Rate known(double perSecond, double spanSeconds) {
            return new Rate(perSecond, spanSeconds, 0, false);
        }
    }

    private final Rate measured;
    private long overdraftFromNanos;
    private double doublingSeconds;
    private long roomyNanos;

    /** How many doubling times have passed since the measurement. */
    private double age;

    private long agedNanos;

    /** Starts empty. */
    InferredBudget(Meter meter, double[] weights, Rate measured, long now) {
        super(
                "learned-",
                meter,
                weights,
                BudgetStatus.Source.LEARNED,
                new Bucket(measured.perSecond * BURST_SECONDS, measured.perSecond, now));
        this.measured = measured;
        this.overdraftFromNanos = now;
        this.doublingSeconds = doublingAfter(Math.max(measured.spanSeconds, measured.trustedSeconds));
        this.roomyNanos = now;
        this.agedNanos = now;
        bucket.set(0, now);
    }

    private static double doublingAfter(double spanSeconds) {
        return Math.min(MAX_DOUBLING_SECONDS, DOUBLING_SPANS * spanSeconds);
    }

    LearnedState.Inferred saved() {
        return new LearnedState.Inferred(meter(), measured.perSecond);
    }

    boolean isOutgrown(long now) {
        return grow(now) > OUTGROWN;
    }

    private double grow(long now) {
        age += Seconds.of(now - agedNanos) / doublingSeconds;
        agedNanos = now;
        return 1 + age * age * age;
    }

    /** Brings the bucket's refill up to what the rate has grown to. */
    void raise(long now) {
        double perSecond = measured.perSecond * grow(now);
        if (level(now) >= ROOMY_SECONDS * measured.perSecond) {
            roomyNanos = now;
        } else if (now - roomyNanos > STARVED_NANOS) {
            doublingSeconds = doublingAfter(measured.spanSeconds);
        }
        bucket.resize(capacity(), perSecond, now);
    }

    @Override
    public long readyAt(Estimate call, double keep, long now) {
        raise(now);
        if (!measured.doubtful || keep > 0) {
            return super.readyAt(call, keep, now);
        }
        // An overdraft that is not drawn piles up no higher than the bucket does.
        double drawnSeconds = Math.max(0, -level(now)) / measured.perSecond;
        overdraftFromNanos = Math.max(overdraftFromNanos, now - Seconds.toNanos(drawnSeconds + BURST_SECONDS));
        double overdraft = measured.perSecond * Seconds.of(now - overdraftFromNanos);
        double missing = Math.min(charge(call.atSend()), capacity()) - level(now) - overdraft;
        return missing <= 1e-6 ? now : now + Seconds.toNanos(missing / (perSecond() + measured.perSecond));
    }

    /**
     * The floor is sized from the refill, and would swallow the growth if it grew along. It is no larger in a new pool:
     * the provider's bucket may be shallow, and what overflows it is missing from the next measurement.
     */
    @Override
    public double floorScale(double poolAgeSeconds) {
        return measured.perSecond / perSecond();
    }
}
