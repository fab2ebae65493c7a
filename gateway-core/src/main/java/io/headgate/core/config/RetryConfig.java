package io.headgate.core.config;

/**
 * Bounds on retries and failovers.
 *
 * @param maxAttempts provider calls for one client call, the first included
 * @param budgetRatio retries earned by each first attempt
 * @param reserve retries allowed on top of that, so that light traffic can retry too
 */
public record RetryConfig(int maxAttempts, double budgetRatio, int reserve) {
    public static final RetryConfig DEFAULT = new RetryConfig(3, 0.1, 10);
}
