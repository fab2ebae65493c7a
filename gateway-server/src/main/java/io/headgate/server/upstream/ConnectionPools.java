package io.headgate.server.upstream;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.util.IdentityHashMap;

/** A pool for each event loop. Thread-safe. */
public final class ConnectionPools {
    private final Resolver resolver = new Resolver();
    private final ChannelGroup open = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE, true);
    private final IdentityHashMap<EventLoop, ConnectionPool> byLoop = new IdentityHashMap<>();

    public ConnectionPools(EventLoopGroup loops) {
        for (EventExecutor loop : loops) {
            byLoop.put((EventLoop) loop, new ConnectionPool((EventLoop) loop, resolver, open));
        }
    }

    public ConnectionPool of(EventLoop loop) {
        return requireNonNull(byLoop.get(loop));
    }

    /** A connection that is still being dialled is closed as soon as it opens. */
    public void close() {
        open.close();
        resolver.close();
    }

    public int openConnections() {
        return open.size();
    }
}
