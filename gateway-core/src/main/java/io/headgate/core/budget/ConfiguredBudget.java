package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;

/**
 * A limit for a minute that the operator typed in, charged by the provider's profile and settled against usage. It
 * starts full, behind a slow start, and the first 429 empties it.
 */
final class ConfiguredBudget extends LocalBudget {
    /** The profile says that output is free, and no header vouches for that. */
    private final boolean unproven;

    private boolean outputSeen;

    ConfiguredBudget(Meter meter, ChargeRule rule, double perMinute, long now) {
        super(
                "",
                meter,
                Weights.of(meter, rule),
                BudgetStatus.Source.CONFIGURED,
                new Bucket(perMinute, perMinute / 60, now));
        this.unproven = meter == Meter.TOKENS && rule.output() == ChargeRule.Output.FREE;
    }

    void lowerTo(double level, long now) {
        bucket.set(Math.min(level, bucket.level(now)), now);
    }

    void resize(double perMinute, long now) {
        bucket.resize(perMinute, perMinute / 60, now);
    }

    /** Until one call has ended, calls are held to their caps. */
    @Override
    public double outputWeight() {
        return unproven && !outputSeen ? 1 : super.outputWeight();
    }

    /** OpenAI documents that it tests the larger of the prompt and the cap, though it deducts only the prompt. */
    @Override
    public boolean neverFits(Estimate call, long now) {
        return Math.max(charge(call.atSend()), unproven ? call.cap() : 0) > capacity();
    }

    @Override
    public void take(Tally tally, long now) {
        outputSeen |= tally.get(Tally.OUTPUT) > 0;
        super.take(tally, now);
    }
}
