package io.headgate.core.budget;

import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;

/**
 * Spaces calls evenly at a limit's own rate, for a provider that enforces a minute's limit second by second. A call
 * goes once the one before it is paid off, so a call larger than a whole slice still goes.
 */
final class Slice extends LocalBudget {
    /** A little under the limit, since calls do not reach the provider as evenly as they leave. */
    private static final double FIRST_SHARE = 0.97;

    private static final double LEAST_SHARE = 0.6;

    /** What a late timer may make up for. */
    private static final double BURST_SECONDS = 0.01;

    private final double limitPerSecond;

    Slice(Meter meter, double[] weights, double limitPerSecond, long now) {
        super(
                "per-second-",
                meter,
                weights,
                BudgetStatus.Source.LEARNED,
                new Bucket(limitPerSecond * BURST_SECONDS, limitPerSecond * FIRST_SHARE, now));
        this.limitPerSecond = limitPerSecond;
    }

    /** Returns false when it is as slow as a slice can explain. */
    boolean slowDown(long now) {
        double perSecond = perSecond() * FIRST_SHARE;
        if (perSecond < LEAST_SHARE * limitPerSecond) {
            return false;
        }
        bucket.resize(capacity(), perSecond, now);
        return true;
    }

    @Override
    public long readyAt(Estimate call, double keep, long now) {
        return bucket.readyAt(0, now);
    }

    @Override
    public double outputWeight() {
        return 0;
    }
}
