package io.headgate.sim.provider;

import io.headgate.core.call.CallSize;

/**
 * What a call asks of a provider.
 *
 * @param promptTokens the prompt at four bytes a token; the provider's own count may differ
 * @param maxTokens the caller's cap on output, or {@link CallSize#NO_CAP}
 * @param outputTokens what the model will generate; never more than the cap
 */
public record Work(long promptTokens, long maxTokens, long outputTokens, boolean streamed) {
    public Work {
        outputTokens = maxTokens == CallSize.NO_CAP ? outputTokens : Math.min(outputTokens, maxTokens);
    }
}
