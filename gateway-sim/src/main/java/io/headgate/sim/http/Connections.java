package io.headgate.sim.http;

import io.headgate.sim.traffic.Reply;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.pool.AbstractChannelPoolHandler;
import io.netty.channel.pool.SimpleChannelPool;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.EOFException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Keep-alive connections over plain HTTP, owned by one event loop. The JDK's client would start a thread for each call
 * on a small machine, and the driver's own delays would then count against the gateway.
 */
final class Connections {
    private static final int MAX_REPLY_BYTES = 16 << 20;

    private final EventLoop loop;
    private final Map<String, SimpleChannelPool> pools = new HashMap<>();

    Connections(EventLoop loop) {
        this.loop = loop;
    }

    /**
     * Sends and releases {@code request}. Cancelling the result closes the connection.
     *
     * @param reader must not keep the response
     */
    Future<Reply> send(URI server, FullHttpRequest request, Function<FullHttpResponse, Reply> reader) {
        SimpleChannelPool pool = pools.computeIfAbsent(server.getAuthority(), authority -> newPool(server));
        Promise<Reply> reply = loop.newPromise();
        Future<Channel> acquired = pool.acquire();
        acquired.addListener(done -> {
            if (!acquired.isSuccess()) {
                request.release();
                reply.tryFailure(acquired.cause());
                return;
            }
            Channel connection = acquired.getNow();
            ReplyHandler handler = new ReplyHandler(reply, reader);
            connection.pipeline().addLast(handler);
            connection.writeAndFlush(request);
            reply.addListener(ended -> {
                if (reply.isSuccess() && handler.keepAlive) {
                    connection.pipeline().remove(handler);
                    pool.release(connection);
                } else {
                    connection.close();
                }
            });
        });
        return reply;
    }

    private SimpleChannelPool newPool(URI server) {
        Bootstrap bootstrap = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .remoteAddress(server.getHost(), server.getPort());
        return new SimpleChannelPool(bootstrap, new AbstractChannelPoolHandler() {
            @Override
            public void channelCreated(Channel connection) {
                connection.pipeline().addLast(new HttpClientCodec(), new HttpObjectAggregator(MAX_REPLY_BYTES));
            }

            @Override
            public void channelReleased(Channel connection) {
                connection.pipeline().addLast("idle", new CloseOnError());
            }

            @Override
            public void channelAcquired(Channel connection) {
                if (connection.pipeline().get("idle") != null) {
                    connection.pipeline().remove("idle");
                }
            }
        });
    }

    /** A server may reset a connection while it is idle. */
    private static final class CloseOnError extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }

    private static final class ReplyHandler extends SimpleChannelInboundHandler<FullHttpResponse> {
        private final Promise<Reply> reply;
        private final Function<FullHttpResponse, Reply> reader;
        private boolean keepAlive;

        ReplyHandler(Promise<Reply> reply, Function<FullHttpResponse, Reply> reader) {
            this.reply = reply;
            this.reader = reader;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
            if (response.decoderResult().isFailure()) {
                reply.tryFailure(response.decoderResult().cause());
                return;
            }
            keepAlive = HttpUtil.isKeepAlive(response);
            reply.trySuccess(reader.apply(response));
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            reply.tryFailure(new EOFException("closed before the reply ended"));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            reply.tryFailure(cause);
        }
    }
}
