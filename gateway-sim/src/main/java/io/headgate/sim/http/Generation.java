package io.headgate.sim.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.sim.provider.Answer;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;

/** An accepted call, written out at the provider's pace. Its connection's event loop owns it. */
final class Generation {
    private static final int TOKENS_PER_EVENT = 8;

    private final ChannelHandlerContext context;
    private final LiveProvider provider;
    private final Answer.Accepted call;
    private final Wire wire;
    private final long startNanos = System.nanoTime();

    private long produced;
    private boolean finished;

    Generation(ChannelHandlerContext context, LiveProvider provider, Answer.Accepted call, Wire wire) {
        this.context = context;
        this.provider = provider;
        this.call = call;
        this.wire = wire;
    }

    void start() {
        if (call.work().streamed()) {
            whenProduced(0, this::openStream);
            return;
        }
        whenProduced(call.work().outputTokens(), () -> {
            finish();
            context.writeAndFlush(ProviderHandler.json(200, provider.headers(call), wire.whole()));
        });
    }

    /** Frees the call's slot and settles its charge, once. */
    void finish() {
        if (!finished) {
            finished = true;
            provider.finish(call, produced);
        }
    }

    private void openStream() {
        HttpResponse response = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
        provider.headers(call).forEach(response.headers()::set);
        response.headers().set(HttpHeaderNames.CONTENT_TYPE, "text/event-stream; charset=utf-8");
        HttpUtil.setTransferEncodingChunked(response, true);
        context.write(response);
        continueStream(wire.opening());
    }

    private void continueStream(String events) {
        long from = produced;
        long to = Math.min(from + TOKENS_PER_EVENT, call.work().outputTokens());
        if (from == to) {
            finish();
            context.writeAndFlush(new DefaultLastHttpContent(Unpooled.copiedBuffer(events + wire.closing(), UTF_8)));
            return;
        }
        context.writeAndFlush(new DefaultHttpContent(Unpooled.copiedBuffer(events, UTF_8)));
        whenProduced(to, () -> continueStream(wire.delta(Wire.text(from, to))));
    }

    private void whenProduced(long tokens, Runnable next) {
        long delay = startNanos + provider.latency().nanosFor(tokens) - System.nanoTime();
        Runnable step = () -> {
            if (!finished) {
                produced = tokens;
                next.run();
            }
        };
        context.executor().schedule(step, delay, NANOSECONDS);
    }
}
