package io.headgate.sim.provider;

import java.util.random.RandomGenerator;

final class FixedWindow extends Allowance {
    private final long suppliesFrom;
    private long turnover;

    /** The first turnover falls in the first third of a period, so that a short run sees one. */
    FixedWindow(Quota quota, double startingLevel, RandomGenerator random) {
        super(quota, startingLevel);
        turnover = 1 + random.nextLong(periodNanos / 3);
        suppliesFrom = startingLevel < 1 ? turnover : 0;
    }

    @Override
    void refill(long time) {
        if (time >= turnover) {
            turnover += ((time - turnover) / periodNanos + 1) * periodNanos;
            left = limit;
        }
    }

    @Override
    long nanosUntilRefilledTo(double amount) {
        return turnover - now;
    }

    @Override
    long suppliesFrom() {
        return suppliesFrom;
    }
}
