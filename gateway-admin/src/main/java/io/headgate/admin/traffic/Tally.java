package io.headgate.admin.traffic;

import io.headgate.core.call.CallRecord;
import io.headgate.core.call.Usage;
import org.jspecify.annotations.Nullable;

/** The running totals of one row of usage. Its own monitor guards it. */
final class Tally {
    private long calls;
    private long refusedCalls;
    private long estimatedCalls;
    private long inputTokens;
    private long cachedTokens;
    private long cacheWriteTokens;
    private long outputTokens;
    private long reasoningTokens;
    private boolean priced;
    private double cost;

    synchronized void add(CallRecord call, @Nullable Double callCost) {
        Usage usage = call.usage();
        calls++;
        refusedCalls += call.ending() == CallRecord.Ending.REFUSED ? 1 : 0;
        estimatedCalls += usage.estimated() ? 1 : 0;
        inputTokens += usage.inputTokens();
        cachedTokens += usage.cachedTokens();
        cacheWriteTokens += usage.cacheWriteTokens();
        outputTokens += usage.outputTokens();
        reasoningTokens += usage.reasoningTokens();
        if (callCost != null) {
            priced = true;
            cost += callCost;
        }
    }

    synchronized UsageTotals totals() {
        return new UsageTotals(
                calls,
                refusedCalls,
                estimatedCalls,
                inputTokens,
                cachedTokens,
                cacheWriteTokens,
                outputTokens,
                reasoningTokens,
                priced ? cost : null);
    }
}
