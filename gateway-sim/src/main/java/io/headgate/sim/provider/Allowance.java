package io.headgate.sim.provider;

import java.util.random.RandomGenerator;

/** What is left of one quota. Callers {@link #advance} it to the present before anything else. */
abstract sealed class Allowance permits Bucket, FixedWindow, SlidingWindow {
    final Quota quota;
    final long periodNanos;
    double limit;
    double left;
    long now;

    private double supplied;
    private double used;

    Allowance(Quota quota, double startingLevel) {
        this.quota = quota;
        this.periodNanos = quota.period().toNanos();
        this.limit = (double) quota.limit();
        this.left = limit * startingLevel;
    }

    static Allowance of(Quota quota, double startingLevel, RandomGenerator random) {
        double level = quota.slice() ? 1 : startingLevel;
        return switch (quota.refill()) {
            case CONTINUOUS -> new Bucket(quota, level);
            case FIXED_WINDOW -> new FixedWindow(quota, level, random);
            case SLIDING_WINDOW, SLIDING_LOG -> new SlidingWindow(quota, level);
        };
    }

    /** Gives back what has come due by {@code time}. */
    abstract void refill(long time);

    /** How long until {@code amount} is left, which is more than is left now and at most the limit. */
    abstract long nanosUntilRefilledTo(double amount);

    /** What its reset header says. */
    long resetNanos() {
        return nanosUntil(limit);
    }

    /** When the quota starts to count as on offer. */
    long suppliesFrom() {
        return 0;
    }

    /** A negative amount is a refund. */
    void take(double amount) {
        left = Math.min(limit, left - amount);
    }

    void setLimit(double newLimit) {
        left += newLimit - limit;
        limit = newLimit;
    }

    final void advance(long time) {
        supplied += limit * Math.max(0, time - Math.max(now, suppliesFrom())) / periodNanos;
        refill(time);
        now = time;
    }

    /** A call larger than the limit waits for all of it, and overdraws. */
    final long nanosUntil(double amount) {
        double needed = Math.min(amount, limit);
        return left >= needed ? 0 : Math.max(1, nanosUntilRefilledTo(needed));
    }

    final void charge(double amount) {
        take(amount);
        used += amount;
    }

    final void chargeOtherUser(double amount) {
        take(amount);
        supplied -= amount;
    }

    final Consumption consumption() {
        return new Consumption(used, supplied);
    }
}
