package io.headgate.core.retry;

import io.headgate.core.budget.Seconds;
import io.headgate.core.config.RetryConfig;

/**
 * The retries that all calls share: a fraction of the last minute's first attempts, plus a reserve, less the last
 * minute's retries. The scheduler's lock owns it.
 */
public final class RetryBudget {
    private static final int SLICES = 12;
    private static final long SLICE_NANOS = Seconds.toNanos(5);

    private final long[] firstAttempts = new long[SLICES];
    private final long[] retries = new long[SLICES];
    private long slice;
    private double peersBalance;
    private RetryConfig config;

    public RetryBudget(RetryConfig config) {
        this.config = config;
    }

    public RetryConfig config() {
        return config;
    }

    public void configure(RetryConfig newConfig) {
        config = newConfig;
    }

    public void recordFirstAttempt(long now) {
        firstAttempts[advance(now)]++;
    }

    public void recordRetry(long now) {
        retries[advance(now)]++;
    }

    public void setPeersBalance(double balance) {
        peersBalance = balance;
    }

    public double available(long now) {
        return Math.max(0, config.reserve() + balance(now) + peersBalance);
    }

    /** The retries that this replica's calls have earned, less those that they made. */
    public double balance(long now) {
        advance(now);
        long earned = 0;
        long spent = 0;
        for (int i = 0; i < SLICES; i++) {
            earned += firstAttempts[i];
            spent += retries[i];
        }
        return config.budgetRatio() * earned - spent;
    }

    /** Forgets the slices that have left the minute, and returns the present one's index. */
    private int advance(long now) {
        long present = now / SLICE_NANOS;
        for (slice = Math.max(slice, present - SLICES); slice < present; ) {
            int reused = (int) (++slice % SLICES);
            firstAttempts[reused] = 0;
            retries[reused] = 0;
        }
        return (int) (slice % SLICES);
    }
}
