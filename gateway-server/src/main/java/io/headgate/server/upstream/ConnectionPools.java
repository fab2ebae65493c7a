package io.headgate.server.upstream;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.EventExecutor;
import java.util.IdentityHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A pool for each event loop. Thread-safe. */
public final class ConnectionPools {
    private final Resolver resolver = new Resolver();
    private final AtomicInteger open = new AtomicInteger();
    private final IdentityHashMap<EventLoop, ConnectionPool> byLoop = new IdentityHashMap<>();

    public ConnectionPools(EventLoopGroup loops) {
        for (EventExecutor loop : loops) {
            byLoop.put((EventLoop) loop, new ConnectionPool((EventLoop) loop, resolver, open));
        }
    }

    public ConnectionPool of(EventLoop loop) {
        return requireNonNull(byLoop.get(loop));
    }

    /** The connections themselves close with their loops. */
    public void close() {
        resolver.close();
    }

    public int openConnections() {
        return open.get();
    }
}
