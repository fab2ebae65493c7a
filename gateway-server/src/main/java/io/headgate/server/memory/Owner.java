package io.headgate.server.memory;

/**
 * Who a piece of provider-held state belongs to.
 *
 * @param historyTokens what the provider adds to the prompt of a call that refers to it
 */
public record Owner(String account, String client, long historyTokens) {
    /** For a provider that stores nothing. Its ids are no secret, and may be given out twice. */
    public static final String NO_CLIENT = "";
}
