package io.headgate.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.admin.api.AdminAccess;
import io.headgate.admin.api.Router;
import io.headgate.core.config.ListenerConfig;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The admin port. It has a thread of its own, so that health checks and scrapes are answered however busy the data
 * path is.
 */
public final class AdminServer implements AutoCloseable {
    /** No route reads a body; this is only so that a client may send one. */
    private static final int MAX_BODY_BYTES = 16 << 10;

    private final EventLoopGroup loop =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("headgate-admin"), NioIoHandler.newFactory());
    private final ExecutorService blocking =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("headgate-admin-reload", true));
    private final InetSocketAddress address;

    private AdminServer(
            ListenerConfig listener,
            Supplier<@Nullable SslContext> currentTls,
            GatewayControl gateway,
            Monitoring monitoring) {
        Router router = new Router(monitoring.api(loop, blocking).routes(), new AdminAccess(gateway, listener));
        Connections connections = new Connections();

        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        SslContext tls = currentTls.get();
                        if (tls != null) {
                            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                        }
                        channel.pipeline()
                                .addLast(
                                        new HttpServerCodec(HeaderLimits.decoderConfig()),
                                        new HttpObjectAggregator(MAX_BODY_BYTES, true),
                                        new AdminConnection(router, connections));
                    }
                })
                .bind(listener.host(), listener.port())
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            String message = "Cannot listen on %s:%d (admin.listen): %s"
                    .formatted(
                            listener.host(),
                            listener.port(),
                            requireNonNullElse(bound.cause().getMessage(), "no such address"));
            throw new UncheckedIOException(message, new IOException(bound.cause()));
        }
        address = (InetSocketAddress) bound.channel().localAddress();
    }

    /** Throws {@link UncheckedIOException}, with a message for the operator, when the address cannot be bound. */
    public static AdminServer start(
            ListenerConfig listener,
            Supplier<@Nullable SslContext> tls,
            GatewayControl gateway,
            Monitoring monitoring) {
        return new AdminServer(listener, tls, gateway, monitoring);
    }

    public InetSocketAddress address() {
        return address;
    }

    @Override
    public void close() {
        blocking.shutdownNow();
        // Bounded, since a loop that dies on its way out never says so, as when the jar has been overwritten.
        loop.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(2, SECONDS);
    }
}
