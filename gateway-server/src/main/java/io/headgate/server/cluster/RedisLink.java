package io.headgate.server.cluster;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.core.config.ClusterConfig;
import io.headgate.core.fleet.Report;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.resource.ClientResources;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One connection to Redis. Lettuce's own reconnection is off, because it would replay old commands; a new connection
 * also asks Sentinel again who the master is. Any thread may {@link #run} a script; one thread calls the rest.
 */
final class RedisLink implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    private static final int MAX_COMMANDS_OUTSTANDING = 4096;

    private final RedisURI uri;
    private final String prefix;
    private final ClientResources resources;
    private final RedisClient client;
    private @Nullable CompletableFuture<StatefulRedisConnection<String, String>> connecting;
    private volatile @Nullable StatefulRedisConnection<String, String> connection;

    RedisLink(ClusterConfig config) {
        uri = RedisURI.create(config.redis().value());
        uri.setTimeout(CONNECT_TIMEOUT);
        uri.getSentinels().forEach(sentinel -> sentinel.setTimeout(CONNECT_TIMEOUT));
        prefix = config.namespace() + ":v" + Report.FORMAT + ":";
        SslOptions.Builder tls = SslOptions.builder().handshakeTimeout(CONNECT_TIMEOUT);
        if (config.caFile() != null) {
            tls.trustManager(new File(config.caFile()));
        }
        resources = ClientResources.builder()
                .ioThreadPoolSize(2)
                .computationThreadPoolSize(2)
                .build();
        client = RedisClient.create(resources);
        client.setOptions(ClientOptions.builder()
                .autoReconnect(false)
                .requestQueueSize(MAX_COMMANDS_OUTSTANDING)
                .maintNotificationsConfig(MaintNotificationsConfig.disabled())
                .socketOptions(
                        SocketOptions.builder().connectTimeout(CONNECT_TIMEOUT).build())
                .sslOptions(tls.build())
                .build());
    }

    /** Returns whether the connection is a new one. An attempt that outlasts {@code patience} goes on. */
    boolean connect(Duration patience) throws ExecutionException, TimeoutException, InterruptedException {
        StatefulRedisConnection<String, String> present = connection;
        if (present != null && present.isOpen()) {
            return false;
        }
        disconnect();
        if (connecting == null || connecting.isCompletedExceptionally()) {
            connecting = client.connectAsync(StringCodec.UTF8, uri).toCompletableFuture();
        }
        connection = connecting.get(patience.toNanos(), NANOSECONDS);
        connecting = null;
        return true;
    }

    void disconnect() {
        StatefulRedisConnection<String, String> present = connection;
        connection = null;
        if (present != null) {
            present.closeAsync().exceptionally(alreadyClosed -> null);
        }
    }

    /**
     * Fails at once with no connection. {@code keys} get the fleet's prefix; a single result comes as a list of one.
     */
    CompletableFuture<List<Object>> run(Script script, List<String> keys, List<String> arguments) {
        StatefulRedisConnection<String, String> present = connection;
        if (present == null) {
            return CompletableFuture.failedFuture(new IOException("not connected"));
        }
        return present.async()
                .<List<Object>>eval(
                        script.source(),
                        ScriptOutputType.MULTI,
                        keys.stream().map(key -> prefix + key).toArray(String[]::new),
                        arguments.toArray(String[]::new))
                .toCompletableFuture();
    }

    @Override
    public void close() {
        disconnect();
        client.shutdown(0, 1, SECONDS);
        resources.shutdown(0, 1, SECONDS).awaitUninterruptibly(2, SECONDS);
    }
}
