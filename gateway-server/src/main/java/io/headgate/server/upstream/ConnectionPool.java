package io.headgate.server.upstream;

import static java.util.Objects.requireNonNullElse;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One event loop's idle provider connections. That loop owns it. */
public final class ConnectionPool {
    private static final int MAX_IDLE_PER_ORIGIN = 1024;

    private final EventLoop loop;
    private final Dialer dialer;
    private final AtomicInteger open;
    private final Map<Origin, ArrayDeque<ProviderConnection>> idle = new HashMap<>();

    ConnectionPool(EventLoop loop, Resolver resolver, AtomicInteger open) {
        this.loop = loop;
        this.open = open;
        dialer = new Dialer(loop, resolver);
    }

    /** The most recently used connection, so that spare ones age out. Null when there is none. */
    public @Nullable ProviderConnection takeIdle(Origin origin) {
        ArrayDeque<ProviderConnection> connections = idle.get(origin);
        while (connections != null && !connections.isEmpty()) {
            ProviderConnection connection = connections.removeLast();
            if (connection.isOpen()) {
                return connection;
            }
        }
        return null;
    }

    /** The caller must send on the new connection or call {@link ProviderConnection#release}. */
    public Future<ProviderConnection> connect(Origin origin, Duration timeout) {
        Promise<ProviderConnection> result = loop.newPromise();
        Future<Channel> dialed =
                dialer.dial(origin, timeout.toNanos(), pipeline -> ProviderConnection.install(pipeline, this, origin));
        dialed.addListener(done -> {
            ProviderConnection connection =
                    done.isSuccess() ? dialed.getNow().pipeline().get(ProviderConnection.class) : null;
            if (connection != null && connection.isOpen()) {
                open.incrementAndGet();
                dialed.getNow().closeFuture().addListener(closed -> open.decrementAndGet());
                result.setSuccess(connection);
            } else {
                result.setFailure(requireNonNullElse(done.cause(), new IOException("closed as soon as it was open")));
            }
        });
        return result;
    }

    /** Returns false when the pool is full. */
    boolean offer(Origin origin, ProviderConnection connection) {
        ArrayDeque<ProviderConnection> connections = idle.computeIfAbsent(origin, key -> new ArrayDeque<>());
        return connections.size() < MAX_IDLE_PER_ORIGIN && connections.add(connection);
    }

    void forget(Origin origin, ProviderConnection connection) {
        ArrayDeque<ProviderConnection> connections = idle.get(origin);
        if (connections != null) {
            connections.remove(connection);
            if (connections.isEmpty()) {
                idle.remove(origin);
            }
        }
    }
}
