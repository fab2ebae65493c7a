package io.headgate.server.upstream;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.server.wire.ReadBuffers;
import io.headgate.server.wire.Transport;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.handler.proxy.ProxyHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Opens connections for one event loop: DNS, each address in turn, the proxy's tunnel, then TLS. */
final class Dialer {
    /** What was read before a slow client's socket fills up waits in memory. */
    private static final int MAX_READ_BYTES = 64 << 10;

    /** The timeout runs in steps, so that a loop that falls behind does not blame the provider for its own delay. */
    private static final int TIMEOUT_STEPS = 20;

    private final EventLoop loop;
    private final Resolver resolver;

    Dialer(EventLoop loop, Resolver resolver) {
        this.loop = loop;
        this.resolver = resolver;
    }

    /** The channel comes with {@code handlers} added, and is ready for a request. */
    Future<Channel> dial(Origin origin, long timeoutNanos, Consumer<ChannelPipeline> handlers) {
        Dial dial = new Dial(origin, System.nanoTime() + timeoutNanos, handlers, loop.newPromise());
        AtomicInteger stepsLeft = new AtomicInteger(TIMEOUT_STEPS);
        long stepNanos = Math.max(1, timeoutNanos / TIMEOUT_STEPS);
        Runnable step = () -> {
            if (stepsLeft.decrementAndGet() == 0) {
                dial.result().tryFailure(new ConnectTimeoutException("no connection in time"));
            }
        };
        Future<?> timer = loop.scheduleWithFixedDelay(step, stepNanos, stepNanos, NANOSECONDS);
        dial.result().addListener(done -> timer.cancel(false));
        OutboundProxy proxy = origin.proxy();
        Future<List<InetAddress>> addresses = resolver.resolve(proxy == null ? origin.host() : proxy.host(), loop);
        addresses.addListener(done -> {
            if (addresses.isSuccess()) {
                connect(dial, addresses.getNow());
            } else {
                dial.result().tryFailure(addresses.cause());
            }
        });
        return dial.result();
    }

    private record Dial(Origin origin, long dueNanos, Consumer<ChannelPipeline> handlers, Promise<Channel> result) {}

    private void connect(Dial dial, List<InetAddress> addresses) {
        if (dial.result().isDone()) {
            return;
        }
        Origin origin = dial.origin();
        OutboundProxy proxy = origin.proxy();
        InetSocketAddress address =
                new InetSocketAddress(addresses.getFirst(), proxy == null ? origin.port() : proxy.port());
        // A black-holed address must leave time for the next one. The last has only the dial's own timer.
        long millis =
                addresses.size() == 1 ? 0 : Math.max(1, NANOSECONDS.toMillis(dial.dueNanos() - System.nanoTime()) / 2);
        ChannelFuture connected = new Bootstrap()
                .group(loop)
                .channelFactory(Transport.sockets(loop))
                .disableResolver()
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) millis)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .option(ChannelOption.RECVBUF_ALLOCATOR, new ReadBuffers(MAX_READ_BYTES))
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        addTransportHandlers(channel, origin, address);
                        dial.handlers().accept(channel.pipeline());
                    }
                })
                .connect(proxy == null ? address : InetSocketAddress.createUnresolved(origin.host(), origin.port()));
        Channel channel = connected.channel();
        dial.result().addListener(done -> {
            if (!done.isSuccess()) {
                channel.close();
            }
        });
        connected.addListener(done -> {
            if (done.isSuccess()) {
                awaitTunnel(channel, dial.result());
            } else if (addresses.size() > 1) {
                connect(dial, addresses.subList(1, addresses.size()));
            } else {
                dial.result().tryFailure(done.cause());
            }
        });
    }

    private static void addTransportHandlers(Channel channel, Origin origin, InetSocketAddress address) {
        OutboundProxy proxy = origin.proxy();
        if (proxy != null) {
            channel.pipeline().addLast(proxy.handler(address));
        }
        SslContext tls = origin.tls();
        if (tls != null) {
            SslHandler handler = tls.newHandler(channel.alloc(), origin.host(), origin.port());
            handler.setHandshakeTimeoutMillis(0); // The dial's own timer covers it.
            channel.pipeline().addLast(handler);
        }
    }

    private static void awaitTunnel(Channel channel, Promise<Channel> result) {
        ProxyHandler tunnel = channel.pipeline().get(ProxyHandler.class);
        if (tunnel == null) {
            awaitHandshake(channel, result);
            return;
        }
        tunnel.connectFuture().addListener(done -> {
            if (done.isSuccess()) {
                awaitHandshake(channel, result);
            } else {
                result.tryFailure(done.cause());
            }
        });
    }

    private static void awaitHandshake(Channel channel, Promise<Channel> result) {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        if (tls == null) {
            result.trySuccess(channel);
            return;
        }
        tls.handshakeFuture().addListener(done -> {
            if (done.isSuccess()) {
                result.trySuccess(channel);
            } else {
                result.tryFailure(done.cause());
            }
        });
    }
}
