package io.headgate.core.provider;

import io.headgate.core.config.Secret;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the gateway knows about one kind of provider.
 *
 * @param defaultBaseUrl null when the operator must give one
 * @param keyVariable the usual environment variable for its key; null when it needs no key
 * @param apiPrefix what stands between the base URL and a path such as {@code /chat/completions}
 * @param reportsStreamUsageOnRequest whether a chat stream reports usage when {@code include_usage} is added to it
 */
public record ProviderProfile(
        String name,
        @Nullable String defaultBaseUrl,
        @Nullable String keyVariable,
        String apiPrefix,
        Set<Api> apis,
        ChargeRule charge,
        boolean reportsStreamUsageOnRequest) {

    /** The header that carries {@code key} on a call of this dialect. */
    public Map.Entry<String, String> credential(Dialect dialect, Secret key) {
        return Map.entry("authorization", "Bearer " + key.value());
    }

    /**
     * The path and query to send to the provider.
     *
     * @param path the part after /v1, such as {@code /chat/completions}
     * @param query the caller's query, still escaped and without the question mark; empty for none
     */
    public String target(URI baseUrl, Api api, String path, String query) {
        return baseUrl.getRawPath() + apiPrefix + path + (query.isEmpty() ? "" : "?" + query);
    }
}
