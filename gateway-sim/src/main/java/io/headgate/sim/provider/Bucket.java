package io.headgate.sim.provider;

final class Bucket extends Allowance {
    Bucket(Quota quota, double startingLevel) {
        super(quota, startingLevel);
    }

    @Override
    void refill(long time) {
        left = Math.min(limit, left + limit * (time - now) / periodNanos);
    }

    @Override
    long nanosUntilRefilledTo(double amount) {
        return (long) Math.ceil((amount - left) / limit * periodNanos);
    }

    @Override
    void setLimit(double newLimit) {
        limit = newLimit;
        left = Math.min(left, limit);
    }
}
