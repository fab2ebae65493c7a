package io.headgate.core.provider;

/** What a budget counts. */
public enum Meter {
    REQUESTS,
    /** Input and output together, by the provider's {@link ChargeRule}. */
    TOKENS,
    INPUT_TOKENS,
    OUTPUT_TOKENS
}
