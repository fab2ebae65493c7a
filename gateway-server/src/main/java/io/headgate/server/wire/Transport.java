package io.headgate.server.wire;

import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;

/** The socket implementation: epoll where there is one, NIO elsewhere. */
public final class Transport {
    private static final boolean NATIVE = Epoll.isAvailable();

    private Transport() {}

    public static EventLoopGroup loops(int threads) {
        return new MultiThreadIoEventLoopGroup(
                threads,
                new DefaultThreadFactory("headgate-loop"),
                NATIVE ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    /** Large enough to take most bodies in one read, and few enough reads in a row that no socket holds up the loop. */
    public static RecvByteBufAllocator readSizes() {
        return new AdaptiveRecvByteBufAllocator(64, 2048, 256 << 10).maxMessagesPerRead(4);
    }

    public static ChannelFactory<ServerChannel> listeners() {
        return NATIVE ? EpollServerSocketChannel::new : NioServerSocketChannel::new;
    }

    public static ChannelFactory<SocketChannel> sockets() {
        return NATIVE ? EpollSocketChannel::new : NioSocketChannel::new;
    }

    public static ChannelFactory<DatagramChannel> datagrams() {
        return NATIVE ? EpollDatagramChannel::new : NioDatagramChannel::new;
    }
}
