package io.headgate.server.proxy;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.core.config.ListenerConfig;
import io.headgate.server.wire.ReadBuffers;
import io.headgate.server.wire.Transport;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The proxy's listener and its connections. Thread-safe. */
public final class ProxyServer {
    /** Past the limit this many more connections get a 503, and health checks an answer; the rest are closed. */
    private static final int OVERFLOW_CONNECTIONS = 512;

    /** Connections that arrive in a burst wait here; the kernel caps it at somaxconn. */
    private static final int BACKLOG = 16_384;

    /** Enough to take most bodies in one read. */
    private static final int MAX_READ_BYTES = 256 << 10;

    private final ProxyServices services;
    private final FrontDoor frontDoor;
    private final Set<ClientConnection> connections = ConcurrentHashMap.newKeySet();
    private final Channel listener;
    private volatile boolean closing;

    /** Binds the listener, accepting nothing until {@link #accept}. */
    public ProxyServer(EventLoopGroup loops, ProxyServices services) throws IOException {
        this.services = services;
        frontDoor = new FrontDoor(services, new ModelCatalog(services.pools()), this::isClosing);
        ListenerConfig address = services.settings().get().config().proxy().listener();
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channelFactory(Transport.listeners(loops))
                .option(ChannelOption.SO_BACKLOG, BACKLOG)
                .option(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.RECVBUF_ALLOCATOR, new ReadBuffers(MAX_READ_BYTES))
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        welcome(channel);
                    }
                })
                .bind(address.host(), address.port())
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(
                    "cannot listen on " + address.host() + ":" + address.port() + " ("
                            + bound.cause().getMessage() + "); stop what uses it, or set 'listen' to another address",
                    bound.cause());
        }
        listener = bound.channel();
    }

    public void accept() {
        listener.config().setAutoRead(true);
    }

    private void welcome(SocketChannel channel) {
        Settings settings = services.settings().get();
        int excess = connections.size() - settings.config().proxy().maxConnections();
        if (excess >= OVERFLOW_CONNECTIONS) {
            channel.close();
            return;
        }
        SslContext tls = settings.tls();
        if (tls != null) {
            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
        }
        ClientConnection connection =
                new ClientConnection(channel, channel::shutdownOutput, frontDoor, services.observer(), excess >= 0);
        channel.pipeline().addLast(new RequestDecoder(connection::requestStarted), connection);
        connections.add(connection);
        channel.closeFuture().addListener(closed -> connections.remove(connection));
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.localAddress();
    }

    public int connectionCount() {
        return connections.size();
    }

    public boolean isClosing() {
        return closing;
    }

    /** Fails readiness and turns new calls away. Calls that have arrived go on. */
    public void refuseNewCalls() {
        closing = true;
    }

    public boolean hasCallsRunning() {
        return connections.stream().anyMatch(ClientConnection::isBusy);
    }

    /** Stops listening, ends any call that still runs with an error, and closes each connection once it is flushed. */
    public void close() {
        closing = true;
        listener.close().awaitUninterruptibly(1, SECONDS);
        connections.forEach(ClientConnection::shutDown);
    }
}
