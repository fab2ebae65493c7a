package io.headgate.server.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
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
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The socket implementation: the first that works of io_uring, epoll and NIO, from -Dheadgate.transport on. */
public final class Transport {
    private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

    private static final List<String> NAMES = List.of("io_uring", "epoll", "nio");
    private static final int RING_ENTRIES = 1024;
    private static final int LARGE_SEND_BYTES = 16 << 10;

    private Transport() {}

    public static EventLoopGroup loops(int threads) {
        String first = System.getProperty("headgate.transport", NAMES.getFirst());
        if (!NAMES.contains(first)) {
            throw new IllegalArgumentException(
                    "-Dheadgate.transport must be one of " + NAMES + ", not '" + first + "'");
        }
        if (first.equals("io_uring") && hasQuietRings()) {
            try {
                return loops(threads, IoUringIoHandler.newFactory(RING_ENTRIES));
            } catch (IllegalStateException e) {
                // Each ring counts against the user's limit on locked memory, which only trying can tell.
                LOG.info("Using epoll, since io_uring is not to be had: {}", String.valueOf(e.getCause()));
            }
        }
        boolean epoll = !first.equals("nio") && Epoll.isAvailable();
        return loops(threads, epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    /** Before Linux 6.15, a loop that waits on its ring shows as a core that is stuck in I/O. */
    private static boolean hasQuietRings() {
        System.setProperty("io.netty.iouring.enterNoIoWaitEnabled", "true");
        // With multishot polls, a reset that arrives together with data is never noticed and the socket stays open.
        System.setProperty("io.netty.iouring.pollAddMultishotEnabled", "false");
        return IoUring.isAvailable() && IoUring.isIoringEnterNoIoWaitEnabled();
    }

    private static EventLoopGroup loops(int threads, IoHandlerFactory handlers) {
        return new MultiThreadIoEventLoopGroup(threads, new DefaultThreadFactory("headgate-loop"), handlers);
    }

    public static ChannelFactory<ServerChannel> listeners(EventLoopGroup loops) {
        return choose(
                loops, IoUringServerSocketChannel::new, EpollServerSocketChannel::new, NioServerSocketChannel::new);
    }

    public static ChannelFactory<SocketChannel> sockets(EventLoopGroup loops) {
        return choose(loops, IoUringSocketChannel::new, EpollSocketChannel::new, NioSocketChannel::new);
    }

    private static <T> T choose(EventLoopGroup loops, T forIoUring, T forEpoll, T forNio) {
        IoEventLoopGroup running = (IoEventLoopGroup) loops;
        if (running.isIoType(IoUringIoHandler.class)) {
            return forIoUring;
        }
        return running.isIoType(EpollIoHandler.class) ? forEpoll : forNio;
    }

    /**
     * Writes now, and flushes once the loop has read all that is ready, as a ring does by itself. Sends that follow each
     * other cost the kernel less than sends between other work. A large send leaves at once, while its bytes are in the
     * CPU's cache. Takes ownership of {@code bytes}.
     */
    public static ChannelFuture send(Channel channel, ByteBuf bytes) {
        if (channel instanceof IoUringSocketChannel || bytes.readableBytes() >= LARGE_SEND_BYTES) {
            return channel.writeAndFlush(bytes);
        }
        ChannelFuture written = channel.write(bytes);
        channel.eventLoop().execute(channel::flush);
        return written;
    }
}
