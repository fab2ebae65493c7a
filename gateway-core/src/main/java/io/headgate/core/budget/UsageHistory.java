package io.headgate.core.budget;

import io.headgate.core.call.CallSize;
import io.headgate.core.call.Usage;
import io.headgate.core.provider.Api;

/** How one client's calls to one model have turned out of late. The scheduler's lock owns it. */
public final class UsageHistory {
    /** A typical chat answer, for a first call. */
    private static final double FIRST_OUTPUT_TOKENS = 256;

    /** Few answers are longer. Agents send caps near a whole minute's limit, which would stall everyone else. */
    private static final double LONG_OUTPUT_TOKENS = 8192;

    /** No model writes more, and a larger figure would cost the ledger's running totals their precision. */
    private static final long LARGEST_CAP = 10_000_000;

    private static final int MEMORY_CALLS = 32;

    /** Tokenizers differ by less than this; usage further from the body's size describes something else. */
    private static final double MAX_RECOUNT_RATIO = 4;

    private static final double FRAMING_TOKENS = 20;

    /** An agent's long turns come between short calls that are not cached, so their size fades slowly. */
    private static final double CACHE_MEMORY = 0.99;

    private int calls;
    private double outputTokens = FIRST_OUTPUT_TOKENS;
    private double estimatedInput;
    private double reportedInput;
    private double cachedInput;

    public Estimate estimate(Api api, CallSize size) {
        Api.Metering metering = api.metering();
        if (metering == Api.Metering.REQUEST || metering == Api.Metering.NONE) {
            return Estimate.REQUEST_ONLY;
        }
        boolean capped = size.outputCap() != CallSize.NO_CAP;
        double cap = metering == Api.Metering.INPUT
                ? 0
                : capped ? (double) Math.min(size.outputCap(), LARGEST_CAP) : outputTokens;
        double output = Math.min(cap, outputTokens);

        // Only chat calls have been seen to get their tool definitions for nothing.
        double tools = api == Api.CHAT ? size.toolTokens() : 0;
        double recount = size.promptTokens() * (recountRatio() - 1);
        return new Estimate(
                Tally.atSend(size.promptTokens() - tools, tools, cap, recount),
                output,
                calls == 0 ? Math.min(cap, LONG_OUTPUT_TOKENS) : output,
                cachedInput,
                true);
    }

    /** Takes in a call that ran to its end. */
    public void record(CallSize size, Usage usage) {
        calls = Math.min(calls + 1, MEMORY_CALLS);
        outputTokens += (usage.outputTokens() - outputTokens) / calls;
        if (!usage.estimated() && usage.inputTokens() > 0) {
            estimatedInput += (size.promptTokens() - estimatedInput) / calls;
            double recounted =
                    Math.min((double) usage.inputTokens(), MAX_RECOUNT_RATIO * size.promptTokens() + FRAMING_TOKENS);
            reportedInput += (recounted - reportedInput) / calls;
            cachedInput =
                    Math.max(usage.cachedTokens() > 0 ? (double) usage.inputTokens() : 0, cachedInput * CACHE_MEMORY);
        }
    }

    private double recountRatio() {
        // The cushion keeps a few tiny prompts, which are mostly framing, from scaling a large one.
        double cushion = 200.0 / Math.max(1, calls);
        double ratio = (reportedInput + cushion) / (estimatedInput + cushion);
        return Math.clamp(ratio, 1 / MAX_RECOUNT_RATIO, MAX_RECOUNT_RATIO);
    }
}
