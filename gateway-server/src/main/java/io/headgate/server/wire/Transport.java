package io.headgate.server.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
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
import io.netty.util.concurrent.DefaultThreadFactory;

/**
 * The socket implementation: epoll where there is one, else NIO. io_uring measured no cheaper, and Netty 4.2.21
 * corrupts native memory when one of its loops shuts down.
 */
public final class Transport {
    private static final int LARGE_SEND_BYTES = 16 << 10;

    private Transport() {}

    public static EventLoopGroup loops(int threads) {
        return new MultiThreadIoEventLoopGroup(
                threads,
                new DefaultThreadFactory("headgate-loop"),
                Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    public static ChannelFactory<ServerChannel> listeners() {
        return Epoll.isAvailable() ? EpollServerSocketChannel::new : NioServerSocketChannel::new;
    }

    public static ChannelFactory<SocketChannel> sockets() {
        return Epoll.isAvailable() ? EpollSocketChannel::new : NioSocketChannel::new;
    }

    /**
     * Writes now, and flushes once the loop has read all that is ready. Sends that follow each other cost the kernel
     * less than sends between other work. A large send leaves at once, while its bytes are in the CPU's cache. Takes
     * ownership of {@code bytes}.
     */
    public static ChannelFuture send(Channel channel, ByteBuf bytes) {
        if (bytes.readableBytes() >= LARGE_SEND_BYTES) {
            return channel.writeAndFlush(bytes);
        }
        ChannelFuture written = channel.write(bytes);
        channel.eventLoop().execute(channel::flush);
        return written;
    }
}
