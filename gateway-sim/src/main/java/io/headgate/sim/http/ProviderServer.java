package io.headgate.sim.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.ProviderStats;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * A simulated provider on a free loopback port. It serves chat, responses, completions, embeddings, Anthropic's
 * messages and the model list, for any key and any model, from one account. A prompt that starts "Reply with 200
 * tokens." gets that many; any other gets 16.
 */
public final class ProviderServer implements AutoCloseable {
    private static final int MAX_BODY_BYTES = 128 << 20;

    private final EventLoopGroup loop =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("sim-provider"), NioIoHandler.newFactory());
    private final URI origin;
    private volatile LiveProvider provider;

    private ProviderServer(ProviderSpec spec, @Nullable SslContext tls) {
        provider = new LiveProvider(spec);
        Channel listener = new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel connection) {
                        if (tls != null) {
                            connection.pipeline().addLast(tls.newHandler(connection.alloc()));
                        }
                        connection
                                .pipeline()
                                .addLast(
                                        new HttpServerCodec(),
                                        new HttpServerKeepAliveHandler(),
                                        new HttpObjectAggregator(MAX_BODY_BYTES),
                                        new ProviderHandler(() -> provider));
                    }
                })
                .bind("127.0.0.1", 0)
                .syncUninterruptibly()
                .channel();
        int port = ((InetSocketAddress) listener.localAddress()).getPort();
        origin = URI.create((tls == null ? "http://127.0.0.1:" : "https://localhost:") + port);
    }

    public static ProviderServer start(ProviderSpec spec) {
        return new ProviderServer(spec, null);
    }

    /** The certificate should name localhost. */
    public static ProviderServer start(ProviderSpec spec, SslContext tls) {
        return new ProviderServer(spec, tls);
    }

    /** The base URL as Anthropic's SDK takes it. */
    public URI origin() {
        return origin;
    }

    /** The base URL as OpenAI's SDK takes it. */
    public URI baseUrl() {
        return origin.resolve("/v1");
    }

    /** Starts a new account, with its clock and totals at zero. Running calls end on the old one. */
    public void reset(ProviderSpec spec) {
        provider = new LiveProvider(spec);
    }

    public ProviderStats stats() {
        return provider.stats();
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
    }
}
