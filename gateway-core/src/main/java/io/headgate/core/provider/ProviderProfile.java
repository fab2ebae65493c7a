package io.headgate.core.provider;

import io.headgate.core.config.Secret;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the gateway knows about one kind of provider.
 *
 * @param defaultBaseUrl null when the operator must give one
 * @param keyVariable the usual environment variable for its key; null when it needs no key
 * @param baseUrlVariable the variable that its SDK reads the base URL from, if there is one
 * @param ownModels patterns for the names of its models, which route calls when there is no config file; empty if
 *     its models can be called anything
 * @param windows by {@link Reading#budget}, where its documentation gives a window that its headers leave out
 * @param chatCapField the field that caps a chat call's output
 * @param reportsStreamUsageOnRequest whether a chat stream reports usage when {@code include_usage} is added to it
 * @param holdsState whether the ids in its replies can stand for something that only it has
 */
public record ProviderProfile(
        String name,
        @Nullable String defaultBaseUrl,
        @Nullable String keyVariable,
        @Nullable String baseUrlVariable,
        List<String> ownModels,
        Addressing addressing,
        Set<Api> apis,
        ChargeRule charge,
        Map<String, Duration> windows,
        String chatCapField,
        boolean reportsStreamUsageOnRequest,
        boolean holdsState) {

    /** The header that carries {@code key} on a call of this dialect. */
    public Map.Entry<String, String> credential(Dialect dialect, Secret key) {
        return addressing.credential(dialect, key.value());
    }

    /**
     * The path and query to send to the provider.
     *
     * @param path the part after /v1, such as {@code /chat/completions}
     * @param query the caller's query, still escaped and without the question mark; empty for none
     */
    public String target(URI baseUrl, Api api, String path, String query) {
        return addressing.target(baseUrl, api, path, query);
    }

    @Override
    public String toString() {
        return name;
    }
}
