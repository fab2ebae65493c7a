package io.headgate.server.memory;

/**
 * Who a piece of provider-held state belongs to.
 *
 * @param historyTokens what the provider adds to the prompt of a call that refers to it
 */
public record Owner(String account, String client, long historyTokens) {}
