package io.headgate.admin.traffic;

import org.jspecify.annotations.Nullable;

/**
 * Something that an operator could change, drawn from real traffic.
 *
 * @param limit for {@link Kind#BINDING_LIMIT}, the limit that holds calls back
 * @param suggestedMaxTokens for {@link Kind#MAX_TOKENS}, the value to set
 */
public record Advice(
        Kind kind,
        String channel,
        @Nullable String limit,
        @Nullable String client,
        @Nullable String model,
        @Nullable Long suggestedMaxTokens,
        String message) {

    public enum Kind {
        BINDING_LIMIT,
        MAX_TOKENS
    }
}
