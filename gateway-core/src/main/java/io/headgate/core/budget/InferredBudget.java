package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;

/**
 * A rate that no header shows, inferred from 429s. Each 429 says that the provider's bucket was about empty, so what it
 * accepted between two of them is its refill. While calls wait and none is refused, the rate is raised ever faster.
 */
final class InferredBudget implements Budget {
    private static final double BURST_SECONDS = 3;

    /** After this long of waiting with no 429, the rate has doubled. */
    private static final double PROBE_SECONDS = 40;

    private final Meter meter;
    private final double[] weights;
    private final Bucket bucket;
    private double measuredPerSecond;
    private long measuredNanos;

    InferredBudget(Meter meter, ChargeRule rule, double perSecond, long now) {
        this.meter = meter;
        this.weights = Weights.of(meter, rule);
        this.bucket = new Bucket(1, 1, now);
        measured(perSecond, now);
    }

    void measured(double perSecond, long now) {
        measuredPerSecond = perSecond;
        measuredNanos = now;
        bucket.resize(perSecond * BURST_SECONDS, perSecond, now);
        bucket.set(0, now);
    }

    LearnedState.Inferred saved() {
        return new LearnedState.Inferred(meter, measuredPerSecond);
    }

    boolean isOutgrown(long now) {
        return Seconds.of(now - measuredNanos) > 4 * PROBE_SECONDS;
    }

    @Override
    public String name() {
        return meter == Meter.REQUESTS ? "learned-requests" : "learned-tokens";
    }

    @Override
    public Meter meter() {
        return meter;
    }

    @Override
    public double capacity() {
        return bucket.capacity();
    }

    @Override
    public double perSecond() {
        return bucket.perSecond();
    }

    @Override
    public double level(long now) {
        return bucket.level(now);
    }

    @Override
    public double charge(Tally tally) {
        return tally.weigh(weights);
    }

    @Override
    public double outputWeight() {
        return weights[Tally.OUTPUT];
    }

    @Override
    public boolean neverFits(Estimate call, long now) {
        return false;
    }

    @Override
    public long readyAt(Estimate call, double keep, long now) {
        return bucket.readyAt(charge(call.atSend()) + keep, now);
    }

    @Override
    public void take(Tally tally, long now) {
        double age = Seconds.of(now - measuredNanos) / PROBE_SECONDS;
        double perSecond = measuredPerSecond * (1 + age * age * age);
        bucket.resize(perSecond * BURST_SECONDS, perSecond, now);
        bucket.take(charge(tally), now);
    }

    @Override
    public BudgetStatus status(String pool, long pausedNanos, long now) {
        return new BudgetStatus(
                pool,
                name(),
                meter,
                BudgetStatus.Source.LEARNED,
                (long) (perSecond() * 60),
                (long) Math.max(0, level(now)),
                Seconds.toNanos(60),
                0,
                weights[Tally.CAP] > 0,
                pausedNanos);
    }
}
