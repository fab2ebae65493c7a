package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;

/** A limit for a minute that the operator typed in, charged by the provider's profile and settled against usage. */
final class ConfiguredBudget implements Budget {
    private static final long MINUTE_NANOS = Seconds.toNanos(60);

    private final Meter meter;
    private final ChargeRule rule;
    private final double[] weights;
    private final Bucket bucket;
    private boolean outputSeen;

    ConfiguredBudget(Meter meter, ChargeRule rule, long perMinute, long now) {
        this.meter = meter;
        this.rule = rule;
        this.weights = Weights.of(meter, rule);
        this.bucket = new Bucket((double) perMinute, perMinute / 60.0, now);
    }

    void lowerTo(double level, long now) {
        bucket.set(Math.min(level, bucket.level(now)), now);
    }

    void resize(double perMinute, long now) {
        bucket.resize(perMinute, perMinute / 60.0, now);
    }

    @Override
    public String name() {
        return meter == Meter.REQUESTS ? "requests" : "tokens";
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

    /** No header vouches for a profile that says output is free, so the first calls are held to their caps. */
    @Override
    public double outputWeight() {
        return isUnproven() && !outputSeen ? 1 : weights[Tally.OUTPUT];
    }

    /** OpenAI documents that it tests the larger of the prompt and the cap, though it deducts only the prompt. */
    @Override
    public boolean neverFits(Estimate call, long now) {
        return Math.max(charge(call.atSend()), isUnproven() ? call.cap() : 0) > capacity();
    }

    private boolean isUnproven() {
        return meter == Meter.TOKENS && rule.output() == ChargeRule.Output.FREE;
    }

    @Override
    public long readyAt(Estimate call, double keep, long now) {
        return bucket.readyAt(charge(call.atSend()) + keep, now);
    }

    @Override
    public void take(Tally tally, long now) {
        outputSeen |= tally.get(Tally.OUTPUT) > 0;
        bucket.take(charge(tally), now);
    }

    @Override
    public BudgetStatus status(String pool, long pausedNanos, long now) {
        return new BudgetStatus(
                pool,
                name(),
                meter,
                BudgetStatus.Source.CONFIGURED,
                (long) capacity(),
                (long) Math.max(0, level(now)),
                MINUTE_NANOS,
                0,
                weights[Tally.CAP] > 0,
                pausedNanos);
    }
}
