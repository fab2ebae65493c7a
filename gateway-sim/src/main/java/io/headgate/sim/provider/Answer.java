package io.headgate.sim.provider;

import java.util.Map;

/** A provider's verdict on a call that has just arrived. */
public sealed interface Answer {
    /**
     * The call runs. It must be handed to {@link SimProvider#finish} exactly once.
     *
     * @param inputTokens by the provider's tokenizer
     * @param headers the rate-limit headers as they stood at admission
     */
    record Accepted(Work work, long inputTokens, Map<String, String> headers) implements Answer {}

    record Rejected(int status, Map<String, String> headers, String type, String code, String message)
            implements Answer {}

    /** The provider cannot be reached. */
    record Unreachable() implements Answer {}
}
