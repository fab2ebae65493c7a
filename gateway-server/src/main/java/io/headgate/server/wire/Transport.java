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
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ThreadFactory;

/** The socket implementation: the cheapest that this machine allows, unless -Dheadgate.transport names one. */
public final class Transport {
    private record Kind(
            IoHandlerFactory handlers,
            ChannelFactory<ServerChannel> listeners,
            ChannelFactory<SocketChannel> sockets) {}

    private record Running(Kind kind, EventLoopGroup loops) {}

    private static final Running RUNNING = start();

    private Transport() {}

    private static Kind choose(String wanted) {
        // With multishot polls, a reset that arrives together with data is never noticed and the socket stays open.
        System.setProperty("io.netty.iouring.pollAddMultishotEnabled", "false");
        // Buffer rings are not used, but they mark Linux 5.19, by which io_uring had matured for sockets.
        if (wanted.equals("io_uring") && IoUring.isAvailable() && IoUring.isRegisterBufferRingSupported()) {
            return new Kind(IoUringIoHandler.newFactory(), IoUringServerSocketChannel::new, IoUringSocketChannel::new);
        }
        if (!wanted.equals("nio") && Epoll.isAvailable()) {
            return new Kind(EpollIoHandler.newFactory(), EpollServerSocketChannel::new, EpollSocketChannel::new);
        }
        return new Kind(NioIoHandler.newFactory(), NioServerSocketChannel::new, NioSocketChannel::new);
    }

    private static Running start() {
        try {
            return start(choose(System.getProperty("headgate.transport", "io_uring")));
        } catch (IllegalStateException e) {
            // Each loop's ring counts against the user's limit on locked memory, which only trying can tell.
            return start(choose("epoll"));
        }
    }

    private static Running start(Kind kind) {
        ThreadFactory names = new DefaultThreadFactory("headgate-loop", true);
        int cores = Runtime.getRuntime().availableProcessors();
        return new Running(kind, new MultiThreadIoEventLoopGroup(cores, names, kind.handlers()));
    }

    /**
     * One loop a core, for as long as the process lives: close your own sockets and timers, never the loops. Netty
     * 4.2.21 frees a ring's memory at shutdown while the kernel may still write to it, which aborts the JVM.
     */
    public static EventLoopGroup loops() {
        return RUNNING.loops();
    }

    public static ChannelFactory<ServerChannel> listeners() {
        return RUNNING.kind().listeners();
    }

    public static ChannelFactory<SocketChannel> sockets() {
        return RUNNING.kind().sockets();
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
