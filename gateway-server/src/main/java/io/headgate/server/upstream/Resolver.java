package io.headgate.server.upstream;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.DnsServerAddressStreamProvider;
import io.netty.resolver.dns.DnsServerAddressStreamProviders;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.netty.util.concurrent.PromiseNotifier;
import java.net.InetAddress;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asynchronous DNS, with one cache for all event loops. It has a small NIO loop of its own, made on first use.
 * Thread-safe.
 */
final class Resolver {
    /** Providers move their addresses, and a record's own time to live can be hours. */
    private static final int MAX_TTL_SECONDS = 60;

    private final Supplier<DnsServerAddressStreamProvider> nameServers;
    private @Nullable EventLoopGroup thread;
    private @Nullable DnsNameResolver dns;

    Resolver() {
        this(DnsServerAddressStreamProviders::platformDefault);
    }

    Resolver(Supplier<DnsServerAddressStreamProvider> nameServers) {
        this.nameServers = nameServers;
    }

    /** The future's listeners run on {@code caller}. */
    Future<List<InetAddress>> resolve(String host, EventLoop caller) {
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
        if (literal != null) {
            return caller.newSucceededFuture(List.of(literal));
        }
        DnsNameResolver resolver = dns();
        Promise<List<InetAddress>> result = caller.newPromise();
        // A DNS query must be started on the resolver's own loop.
        requireNonNull(thread).execute(() -> resolver.resolveAll(host).addListener(new PromiseNotifier<>(result)));
        return result;
    }

    private synchronized DnsNameResolver dns() {
        if (dns == null) {
            thread = new MultiThreadIoEventLoopGroup(
                    1, new DefaultThreadFactory("headgate-dns", true), NioIoHandler.newFactory());
            dns = new DnsNameResolverBuilder(thread.next())
                    .nameServerProvider(nameServers.get())
                    .datagramChannelType(NioDatagramChannel.class)
                    .socketChannelType(NioSocketChannel.class)
                    .ttl(1, MAX_TTL_SECONDS)
                    .consolidateCacheSize(64)
                    .build();
        }
        return dns;
    }

    synchronized void close() {
        if (thread != null) {
            thread.shutdownGracefully(0, 0, SECONDS);
        }
    }
}
