package io.headgate.core.status;

import io.headgate.core.provider.Meter;

/**
 * One budget that a channel draws on.
 *
 * @param pool the model or model pool, from a bounded set; "*" for the channel's configured limits
 * @param budget its name within the pool, such as "tokens" or "requests-day"
 * @param remaining the gateway's estimate of what is left now
 * @param othersShare the fraction of the refill that someone else seems to use
 * @param chargesOutputCap whether this provider charges max_tokens, by its profile or as learned
 * @param pausedNanos how long the provider's pause still lasts, or 0
 */
public record BudgetStatus(
        String pool,
        String budget,
        Meter meter,
        Source source,
        long limit,
        long remaining,
        long windowNanos,
        double othersShare,
        boolean chargesOutputCap,
        long pausedNanos) {

    public enum Source {
        HEADERS,
        CONFIGURED,
        /** Inferred from 429s. */
        LEARNED
    }
}
