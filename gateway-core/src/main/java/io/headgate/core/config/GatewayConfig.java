package io.headgate.core.config;

import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All of channels.yaml.
 *
 * @param prices by the provider's model name or a pattern; see {@link ModelMap#lookUp}
 * @param otlpEndpoint where spans are sent over OTLP/HTTP; null turns tracing off
 */
public record GatewayConfig(
        ProxyConfig proxy,
        AdminConfig admin,
        Policy policy,
        Map<String, Price> prices,
        StorageConfig storage,
        @Nullable ClusterConfig cluster,
        @Nullable URI otlpEndpoint) {}
