package io.headgate.server.proxy;

import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.GatewayConfig;
import io.headgate.server.config.KeyHash;
import io.headgate.server.upstream.Destinations;
import io.headgate.server.wire.Tls;
import io.netty.handler.ssl.SslContext;
import io.netty.util.internal.PlatformDependent;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One configuration, with what the data path derives from it. A call keeps the one that it arrived under. */
public final class Settings {
    private final GatewayConfig config;
    private final Destinations destinations;
    private final @Nullable SslContext tls;
    private final @Nullable SslContext adminTls;
    private final Map<KeyHash, ClientConfig> clientsByKeyHash = new HashMap<>();

    /** Reads certificate files, so it may block. Throws IllegalArgumentException, naming the cause, if one is bad. */
    public Settings(GatewayConfig config, Map<String, String> env) {
        this.config = config;
        destinations = new Destinations(config.policy().channels(), env);
        tls = Tls.server(config.proxy().listener());
        adminTls = Tls.server(config.admin().listener());
        for (ClientConfig client : config.policy().clients()) {
            client.keyHashes().forEach(hash -> clientsByKeyHash.put(KeyHash.parse(hash), client));
        }
    }

    public GatewayConfig config() {
        return config;
    }

    public Destinations destinations() {
        return destinations;
    }

    /** Room for a full queue and a largest body both compressed and decoded, if the JVM has that much to spare. */
    public long bodyMemoryBytes() {
        long wanted = config.policy().queue().maxBytes() + 2L * config.proxy().maxBodyBytes();
        return Math.min(wanted, PlatformDependent.maxDirectMemory() / 4 * 3);
    }

    @Nullable
    SslContext tls() {
        return tls;
    }

    public @Nullable SslContext adminTls() {
        return adminTls;
    }

    boolean acceptsAnyKey() {
        return config.policy().clients().isEmpty();
    }

    /** Only hashes are compared, so the time that this takes says nothing about how much of a key is right. */
    @Nullable
    ClientConfig clientWithKey(String key) {
        return clientsByKeyHash.get(KeyHash.of(key));
    }
}
