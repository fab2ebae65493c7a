package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;
import org.jspecify.annotations.Nullable;

/**
 * A limit for a minute that the operator typed in, charged by the provider's profile and settled against usage. It
 * starts full, and the first 429 empties it. Until then, lower classes keep to a {@link ProvenLevel}.
 */
final class ConfiguredBudget extends LocalBudget {
    private static final double DEBT_SECONDS = 0.4;

    /** The profile says that output is free, and no header vouches for that. */
    private final boolean unproven;

    private boolean outputSeen;
    private @Nullable ProvenLevel proven;

    ConfiguredBudget(Meter meter, ChargeRule rule, double perMinute, long now) {
        super(
                "",
                meter,
                Weights.of(meter, rule),
                BudgetStatus.Source.CONFIGURED,
                new Bucket(perMinute, perMinute / 60, now));
        this.unproven = meter == Meter.TOKENS && rule.output() == ChargeRule.Output.FREE;
        this.proven = new ProvenLevel(perMinute, perMinute / 60, now);
    }

    /**
     * The provider's own count is empty. If ours had been emptied before, we count too little, and a short debt keeps
     * the next calls from being refused as well.
     */
    void refused(long now) {
        lowerTo(proven == null ? -DEBT_SECONDS * perSecond() : 0, now);
    }

    void lowerTo(double level, long now) {
        proven = null;
        bucket.set(Math.min(level, bucket.level(now)), now);
    }

    void resize(double perMinute, long now) {
        if (proven != null && perMinute != capacity()) {
            proven = new ProvenLevel(perMinute, perMinute / 60, now);
        }
        bucket.resize(perMinute, perMinute / 60, now);
    }

    @Override
    public long provenAt(Estimate call, double keep, long now) {
        return proven == null || proven.isComplete() ? now : proven.readyAt(charge(call.atSend()) + keep, now);
    }

    /** Until one call has ended, calls are held to their caps. */
    @Override
    public double outputWeight() {
        return unproven && !outputSeen ? 1 : super.outputWeight();
    }

    /** OpenAI documents that it tests the larger of the prompt and the cap, though it deducts only the prompt. */
    @Override
    public boolean neverFits(Estimate call, long now) {
        return (unproven && call.cap() > capacity())
                || (charge(call.atSend()) > capacity() && charge(call.least()) > capacity());
    }

    @Override
    public void take(Tally tally, long now) {
        outputSeen |= tally.output() > 0;
        if (proven != null) {
            proven.take(charge(tally), now);
        }
        super.take(tally, now);
    }
}
