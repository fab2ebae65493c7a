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

    /** 0 for the highest class, and -1 for a name that is none. */
    public int rankOf(String priorityClass) {
        return ClassConfig.rankOf(priorityClass, classes);
    }

    /** A call can only lower its client's class. */
    public String classOf(ClientConfig client, String asked) {
        return rankOf(asked) > rankOf(client.priorityClass()) ? asked : client.priorityClass();
    }

    public List<String> classNames() {
        return classes.stream().map(ClassConfig::name).toList();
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
