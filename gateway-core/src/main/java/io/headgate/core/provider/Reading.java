package io.headgate.core.provider;

/**
 * One budget as a response's headers describe it. Any figure may be {@link #UNKNOWN}.
 *
 * @param budget tells apart the budgets of one model, from a fixed set: "tokens", "project-tokens", "requests-day"
 * @param resetNanos the time until the budget is full, or until its window turns over
 * @param windowNanos the time that {@code limit} is for, when the header's name or the provider states it
 * @param rounding how far the provider may have rounded {@code remaining}, either way
 * @param resetRoundingNanos how far it may have rounded {@code resetNanos}
 */
public record Reading(
        String budget,
        Meter meter,
        long limit,
        long remaining,
        long resetNanos,
        long windowNanos,
        long rounding,
        long resetRoundingNanos) {

    public static final long UNKNOWN = -1;
}
