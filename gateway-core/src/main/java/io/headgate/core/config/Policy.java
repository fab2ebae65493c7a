package io.headgate.core.config;

import java.util.List;
import java.util.Map;

/**
 * The part of the configuration that admission decides by.
 *
 * @param routes by the caller's model name or a pattern; see {@link ModelMap#lookUp}
 * @param classes highest priority first
 * @param clients empty when any key is accepted, as {@link ClientConfig#ANONYMOUS}
 */
public record Policy(
        List<ChannelConfig> channels,
        Map<String, RouteConfig> routes,
        List<ClassConfig> classes,
        List<ClientConfig> clients,
        QueueConfig queue,
        RetryConfig retries) {

    public static Policy of(List<ChannelConfig> channels, List<ClientConfig> clients) {
        return new Policy(channels, Map.of(), ClassConfig.DEFAULTS, clients, QueueConfig.DEFAULT, RetryConfig.DEFAULT);
    }

    /** The lower of the client's cap on output and the route's, or {@link Limits#UNSET}. */
    public long outputCap(ClientConfig client, String model) {
        RouteConfig route = ModelMap.lookUp(routes, model);
        long byRoute = route == null ? Limits.UNSET : route.maxTokens();
        return byRoute == Limits.UNSET || client.maxTokens() == Limits.UNSET
                ? Math.max(byRoute, client.maxTokens())
                : Math.min(byRoute, client.maxTokens());
    }
}
