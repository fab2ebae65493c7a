package io.headgate.admin.api;

import static java.util.Objects.requireNonNullElse;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.ClusterConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.config.ProxyConfig;
import io.headgate.core.config.Secret;
import io.headgate.core.config.StorageConfig;
import io.netty.util.NetUtil;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The settings in force, under the keys that channels.yaml gives them. A setting shows only if it is listed here, and
 * clients' key hashes are not: the hash of a weak key can be cracked.
 */
final class ConfigView {
    private ConfigView() {}

    static ObjectNode of(GatewayConfig config) {
        ObjectNode view = JsonNodeFactory.instance.objectNode();
        ProxyConfig proxy = config.proxy();
        listener(view, proxy.listener());
        proxy.corsOrigins().forEach(view.putArray("cors_origins")::add);
        view.put("max_body_size", proxy.maxBodyBytes())
                .put("max_connections", proxy.maxConnections())
                .put("keep_alive_interval", text(proxy.keepAliveInterval()))
                .put("shutdown_grace", text(proxy.shutdownGrace()));
        listener(view.putObject("admin"), config.admin().listener())
                .put("token", masked(config.admin().token()));
        policy(view, config.policy());
        config.prices()
                .forEach((model, price) -> view.withObjectProperty("prices")
                        .putObject(model)
                        .put("input", price.input())
                        .put("cached_input", price.cachedInput())
                        .put("cache_write", price.cacheWrite())
                        .put("output", price.output()));
        StorageConfig storage = config.storage();
        view.put("data_dir", storage.dataDir())
                .putObject("usage_log")
                .put("path", storage.usageLog())
                .put("max_file_size", storage.usageLogMaxFileBytes())
                .put("max_total_size", storage.usageLogMaxTotalBytes());
        ClusterConfig cluster = config.cluster();
        if (cluster != null) {
            view.putObject("cluster")
                    .put("redis", masked(cluster.redis()))
                    .put("namespace", cluster.namespace())
                    .put("ca_file", cluster.caFile())
                    .put("replicas", ifSet(cluster.replicas()));
        }
        if (config.otlpEndpoint() != null) {
            view.putObject("tracing").put("otlp_endpoint", masked(config.otlpEndpoint()));
        }
        return view;
    }

    private static ObjectNode listener(ObjectNode view, ListenerConfig listener) {
        view.put("listen", NetUtil.toSocketAddressString(listener.host(), listener.port()));
        ListenerConfig.Tls tls = listener.tls();
        if (tls != null) {
            view.putObject("tls").put("cert_file", tls.certFile()).put("key_file", tls.keyFile());
        }
        return view;
    }

    private static void policy(ObjectNode view, Policy policy) {
        policy.channels()
                .forEach(channel -> channel(view.withArrayProperty("channels").addObject(), channel));
        policy.routes()
                .forEach((model, route) -> view.withObjectProperty("routes")
                        .putObject(model)
                        .put("degrade_to", route.degradeTo())
                        .put("max_tokens", ifSet(route.maxTokens())));
        policy.classes()
                .forEach(each -> view.withObjectProperty("classes")
                        .putObject(each.name())
                        .put("max_wait", text(each.maxWait()))
                        .put("min_share", each.minShare()));
        policy.clients()
                .forEach(client -> client(view.withArrayProperty("clients").addObject(), client));
        view.putObject("queue")
                .put("max_calls", policy.queue().maxCalls())
                .put("max_bytes", policy.queue().maxBytes());
        view.putObject("retries")
                .put("max_attempts", policy.retries().maxAttempts())
                .put("budget_ratio", policy.retries().budgetRatio())
                .put("reserve", policy.retries().reserve());
    }

    private static void channel(ObjectNode view, ChannelConfig channel) {
        Endpoint endpoint = channel.endpoint();
        view.put("name", channel.name())
                .put("provider", channel.profile().name())
                .put("base_url", masked(endpoint.baseUrl()))
                .put("api_key", masked(endpoint.apiKey()))
                .put("ca_file", endpoint.caFile())
                .put("account", channel.account())
                .put("priority", channel.priority())
                .put("weight", channel.weight())
                .putPOJO("models", channel.models().entries());
        endpoint.headers()
                .forEach((name, value) -> view.withObjectProperty("headers").put(name, masked(value)));
        channel.pools()
                .forEach((name, models) -> view.withObjectProperty("pools")
                        .putPOJO(name, models.entries().keySet()));
        limits(view, channel.limits());
        view.putObject("timeouts")
                .put("connect", text(endpoint.timeouts().connect()))
                .put("first_byte", text(endpoint.timeouts().firstByte()))
                .put("first_token", text(endpoint.timeouts().firstToken()))
                .put("idle", text(endpoint.timeouts().idle()));
    }

    private static void client(ObjectNode view, ClientConfig client) {
        view.put("name", client.name())
                .putPOJO("key", Collections.nCopies(client.keyHashes().size(), Secret.MASK))
                .put("class", client.priorityClass())
                .put("weight", client.weight())
                .putPOJO("models", client.models().entries().keySet())
                .put("max_tokens", ifSet(client.maxTokens()))
                .put("resources_channel", client.resourcesChannel());
        limits(view, client.limits());
    }

    private static void limits(ObjectNode view, Limits limits) {
        view.putObject("limits")
                .put("rpm", ifSet(limits.rpm()))
                .put("tpm", ifSet(limits.tpm()))
                .put("concurrency", ifSet(limits.concurrency()));
    }

    private static @Nullable Long ifSet(long limit) {
        return limit == Limits.UNSET ? null : limit;
    }

    private static String text(Duration duration) {
        return duration.toMillisPart() == 0 ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
    }

    private static @Nullable String masked(@Nullable Secret secret) {
        return secret == null ? null : Secret.MASK;
    }

    /** Some providers and collectors take their key in the URL. */
    private static String masked(URI url) {
        String authority = requireNonNullElse(url.getRawAuthority(), "");
        int at = authority.lastIndexOf('@');
        return url.getScheme() + "://" + (at < 0 ? authority : Secret.MASK + authority.substring(at))
                + requireNonNullElse(url.getRawPath(), "") + (url.getRawQuery() == null ? "" : "?" + Secret.MASK);
    }
}
