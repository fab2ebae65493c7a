package io.headgate.admin.traffic;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * What a set of calls has used since the gateway started.
 *
 * @param estimatedCalls the calls whose tokens the provider did not report in full
 * @param cost of the calls that have a price; null when none has
 */
public record UsageTotals(
        long calls,
        long refusedCalls,
        long estimatedCalls,
        long inputTokens,
        long cachedTokens,
        long cacheWriteTokens,
        long outputTokens,
        long reasoningTokens,
        @Nullable Double cost) {

    public static final UsageTotals ZERO = new UsageTotals(0, 0, 0, 0, 0, 0, 0, 0, null);

    public UsageTotals plus(UsageTotals other) {
        Double bothCosts = cost == null ? other.cost : Double.valueOf(cost + requireNonNullElse(other.cost, 0.0));
        return new UsageTotals(
                calls + other.calls,
                refusedCalls + other.refusedCalls,
                estimatedCalls + other.estimatedCalls,
                inputTokens + other.inputTokens,
                cachedTokens + other.cachedTokens,
                cacheWriteTokens + other.cacheWriteTokens,
                outputTokens + other.outputTokens,
                reasoningTokens + other.reasoningTokens,
                bothCosts);
    }

    public long totalTokens() {
        return inputTokens + outputTokens;
    }
}
