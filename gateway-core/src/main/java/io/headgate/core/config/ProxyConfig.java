package io.headgate.core.config;

import java.time.Duration;
import java.util.List;

/**
 * The listener that SDKs call.
 *
 * @param corsOrigins web origins that may call it; none by default
 * @param maxBodyBytes the largest request body, before and after decompression
 * @param keepAliveInterval how often a waiting stream gets a comment; zero, the default, sends none
 * @param shutdownGrace how long running calls may take to finish after SIGTERM
 */
public record ProxyConfig(
        ListenerConfig listener,
        List<String> corsOrigins,
        int maxBodyBytes,
        int maxConnections,
        Duration keepAliveInterval,
        Duration shutdownGrace) {

    public static final ProxyConfig DEFAULT = new ProxyConfig(
            ListenerConfig.PROXY_DEFAULT, List.of(), 64 << 20, 30_000, Duration.ZERO, Duration.ofSeconds(30));
}
