package io.headgate.server.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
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
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringDatagramChannel;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;

/** The socket implementation: the cheapest that this machine allows, unless -Dheadgate.transport names one. */
public final class Transport {
    private record Kind(
            IoHandlerFactory handlers,
            ChannelFactory<ServerChannel> listeners,
            ChannelFactory<SocketChannel> sockets,
            ChannelFactory<DatagramChannel> datagrams) {}

    private static final Kind KIND = choose(System.getProperty("headgate.transport", "io_uring"));

    private Transport() {}

    private static Kind choose(String wanted) {
        // Buffer rings mark Linux 5.19; before it, rings count against the small limit on locked memory.
        if (wanted.equals("io_uring") && IoUring.isAvailable() && IoUring.isRegisterBufferRingSupported()) {
            return new Kind(
                    IoUringIoHandler.newFactory(),
                    IoUringServerSocketChannel::new,
                    IoUringSocketChannel::new,
                    IoUringDatagramChannel::new);
        }
        if (!wanted.equals("nio") && Epoll.isAvailable()) {
            return new Kind(
                    EpollIoHandler.newFactory(),
                    EpollServerSocketChannel::new,
                    EpollSocketChannel::new,
                    EpollDatagramChannel::new);
        }
        return new Kind(
                NioIoHandler.newFactory(), NioServerSocketChannel::new, NioSocketChannel::new, NioDatagramChannel::new);
    }

    public static EventLoopGroup loops(int threads) {
        return new MultiThreadIoEventLoopGroup(threads, new DefaultThreadFactory("headgate-loop"), KIND.handlers());
    }

    public static ChannelFactory<ServerChannel> listeners() {
        return KIND.listeners();
    }

    public static ChannelFactory<SocketChannel> sockets() {
        return KIND.sockets();
    }

    public static ChannelFactory<DatagramChannel> datagrams() {
        return KIND.datagrams();
    }

    /** Reads grow up to this size, and few come in a row, so that no socket holds up its loop. */
    public static RecvByteBufAllocator readsOfAtMost(int bytes) {
        return new AdaptiveRecvByteBufAllocator(64, 2048, bytes).maxMessagesPerRead(4);
    }

    /**
     * Writes now, and flushes once the loop has read all that is ready. Sends that follow each other cost the kernel
     * less than sends between other work. Takes ownership of {@code bytes}.
     */
    public static ChannelFuture send(Channel channel, ByteBuf bytes) {
        ChannelFuture written = channel.write(bytes);
        channel.eventLoop().execute(channel::flush);
        return written;
    }
}
