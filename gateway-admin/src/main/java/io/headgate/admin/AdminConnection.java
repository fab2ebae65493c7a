package io.headgate.admin;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.admin.api.Reply;
import io.headgate.admin.api.Router;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to the admin port. It starts on a request only when the last reply has been written, which keeps
 * replies in order and bounds what a slow reader can hold. The admin thread owns it.
 */
final class AdminConnection extends SimpleChannelInboundHandler<FullHttpRequest> {
    private static final Logger LOG = LoggerFactory.getLogger(AdminConnection.class);

    /** For taking a reply and sending the whole of the next request; longer than a usual scrape interval. */
    private static final long PATIENCE_SECONDS = 75;

    private static final int MAX_PIPELINED = 16;

    private static final String CONTENT_SECURITY_POLICY = "default-src 'none'; script-src 'self'; style-src 'self';"
            + " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private final Router router;
    private final Connections connections;

    /** The first is being answered. */
    private final Deque<HttpRequest> requests = new ArrayDeque<>();

    private @Nullable Future<?> deadline;

    AdminConnection(Router router, Connections connections) {
        this.router = router;
        this.connections = connections;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        startDeadline(context);
        connections.opened(context.channel());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        // Only the head is used from here on, so it does not matter that the body is released on return.
        requests.add(request);
        if (requests.size() > MAX_PIPELINED) {
            context.close();
        } else if (requests.size() == 1) {
            answer(context, request);
        }
    }

    private void answer(ChannelHandlerContext context, HttpRequest request) {
        stopDeadline();
        connections.working(context.channel());
        if (request.decoderResult().isFailure()) {
            send(
                    context,
                    Reply.error(HttpResponseStatus.BAD_REQUEST, "The request is not valid HTTP, or is too large."),
                    false);
            return;
        }
        boolean keepAlive = request.protocolVersion().isKeepAliveDefault() && HttpUtil.isKeepAlive(request);
        router.answer(request, (InetSocketAddress) context.channel().remoteAddress())
                .thenAcceptAsync(reply -> send(context, reply, keepAlive), context.executor());
    }

    private void send(ChannelHandlerContext context, Reply reply, boolean keepAlive) {
        if (!context.channel().isActive()) {
            return;
        }
        FullHttpResponse response = reply.toResponse();
        response.headers()
                .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY)
                .set("x-content-type-options", "nosniff");
        HttpUtil.setKeepAlive(response, keepAlive);
        connections.answered(context.channel());
        startDeadline(context);
        context.writeAndFlush(response).addListener(written -> {
            requests.remove();
            if (!written.isSuccess() || !keepAlive) {
                context.close();
            } else if (!requests.isEmpty()) {
                answer(context, requests.element());
            }
        });
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        stopDeadline();
        connections.closed(context.channel());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("Closing an admin connection", cause);
        context.close();
    }

    private void startDeadline(ChannelHandlerContext context) {
        deadline = context.executor().schedule(() -> context.close(), PATIENCE_SECONDS, SECONDS);
    }

    private void stopDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }
}
