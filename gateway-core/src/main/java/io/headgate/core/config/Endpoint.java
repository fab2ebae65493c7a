package io.headgate.core.config;

import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a provider.
 *
 * @param baseUrl as the provider's SDK takes it, with no trailing slash; it may carry a query, which every call gets
 * @param headers extra request headers, by lower-case name
 * @param caFile a PEM file of certificates to trust in place of the JDK's
 */
public record Endpoint(
        URI baseUrl,
        @Nullable Secret apiKey,
        Map<String, Secret> headers,
        @Nullable String caFile,
        Timeouts timeouts) {

    public static Endpoint of(URI baseUrl, @Nullable Secret apiKey) {
        return new Endpoint(baseUrl, apiKey, Map.of(), null, Timeouts.DEFAULT);
    }
}
