package io.headgate.server.demo;

import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.core.config.ProxyConfig;
import io.headgate.core.config.QueueConfig;
import io.headgate.core.config.RetryConfig;
import io.headgate.core.config.Secret;
import io.headgate.core.config.StorageConfig;
import io.headgate.core.provider.Profiles;
import io.headgate.server.config.KeyHash;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.traffic.Flow;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The demo's gateway: two channels and two clients. It is told no limits. */
final class DemoConfig {
    static final String WEB = "web";
    static final String JOBS = "jobs";

    /** Shorter than the default of four minutes, so that shedding shows early. */
    private static final ClassConfig BATCH = new ClassConfig(ClassConfig.BATCH.name(), Duration.ofSeconds(20), 0);

    private DemoConfig() {}

    static String keyOf(String client) {
        return "demo-" + client;
    }

    static GatewayConfig of(Side providers, Path dataDir) {
        Policy policy = new Policy(
                List.of(channel("large", providers.large), channel("small", providers.small)),
                Map.of(),
                List.of(ClassConfig.INTERACTIVE, BATCH),
                List.of(client(WEB, ClassConfig.INTERACTIVE), client(JOBS, BATCH)),
                QueueConfig.DEFAULT,
                RetryConfig.DEFAULT);
        ProxyConfig usual = ProxyConfig.DEFAULT;
        ProxyConfig proxy = new ProxyConfig(
                orAnyPort(usual.listener()),
                usual.corsOrigins(),
                usual.maxBodyBytes(),
                usual.maxConnections(),
                usual.keepAliveInterval(),
                Duration.ofSeconds(1));
        AdminConfig admin = new AdminConfig(orAnyPort(ListenerConfig.ADMIN_DEFAULT), null);
        return new GatewayConfig(proxy, admin, policy, Map.of(), StorageConfig.in(dataDir.toString()), null, null);
    }

    private static ChannelConfig channel(String name, ProviderServer provider) {
        return new ChannelConfig(
                name,
                Profiles.OPENAI,
                Endpoint.of(provider.baseUrl(), new Secret("simulated")),
                name,
                ModelMap.of(List.of(Flow.MODEL, "*")),
                Map.of(),
                1,
                1,
                Limits.NONE);
    }

    private static ClientConfig client(String name, ClassConfig priorityClass) {
        List<String> keyHashes = List.of(KeyHash.hex(keyOf(name)));
        return new ClientConfig(
                name, keyHashes, priorityClass.name(), 1, ModelMap.ALL, Limits.NONE, Limits.UNSET, null);
    }

    private static ListenerConfig orAnyPort(ListenerConfig usual) {
        try (ServerSocket probe = new ServerSocket(usual.port(), 1, InetAddress.getByName(usual.host()))) {
            return new ListenerConfig(usual.host(), probe.getLocalPort(), null);
        } catch (IOException taken) {
            return new ListenerConfig(usual.host(), 0, null);
        }
    }
}
