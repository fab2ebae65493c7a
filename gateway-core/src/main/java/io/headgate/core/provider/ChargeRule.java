package io.headgate.core.provider;

/**
 * What a provider is believed to take from its token budget for a call. The budget tracker starts from this and
 * corrects it from the headers.
 *
 * @param output how generated tokens are charged
 * @param chargesTools whether tool definitions count toward a chat call's prompt
 * @param chargesCacheReads whether prompt tokens read from the provider's cache count
 */
public record ChargeRule(Output output, boolean chargesTools, boolean chargesCacheReads) {
    public enum Output {
        /** The prompt alone is charged. */
        FREE,
        /** The call's output cap is charged on arrival and kept. */
        CAP,
        /** The cap is charged on arrival and the unused part is given back. */
        CAP_REFUNDED,
        /** Real output is charged as it is produced or when the call ends. */
        ACTUAL
    }
}
