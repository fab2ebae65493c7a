package io.headgate.core.budget;

import io.headgate.core.call.Label;
import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;

/** A budget that no header corrects: a bucket of our own, charged by a fixed rule. */
abstract class LocalBudget implements Budget {
    final Bucket bucket;
    final double[] weights;
    private final String name;
    private final Meter meter;
    private final BudgetStatus.Source source;

    LocalBudget(String prefix, Meter meter, double[] weights, BudgetStatus.Source source, Bucket bucket) {
        this.name = prefix + Label.of(meter).replace('_', '-');
        this.meter = meter;
        this.weights = weights;
        this.source = source;
        this.bucket = bucket;
    }

    @Override
    public String name() {
        return name;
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
        bucket.take(charge(tally), now);
    }

    @Override
    public BudgetStatus status(String pool, long pausedNanos, long now) {
        return new BudgetStatus(
                pool,
                name,
                meter,
                source,
                Math.round(perSecond() * 60),
                (long) Math.max(0, level(now)),
                Seconds.toNanos(60),
                0,
                weights[Tally.CAP] > 0.5,
                pausedNanos);
    }
}
