package io.headgate.server.proxy;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.server.request.Refusal;
import io.headgate.server.wire.Deadline;
import io.headgate.server.wire.HeadWriter;
import io.headgate.server.wire.Transport;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.CodecException;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client socket, owned by its event loop. It carries one request at a time: a request that arrives before the last
 * one's answer is dropped, and the connection closes after that answer, which tells the client to send it again.
 */
final class ClientConnection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    private static final long HEAD_TIMEOUT_NANOS = SECONDS.toNanos(30);
    private static final long STALL_TIMEOUT_NANOS = SECONDS.toNanos(60);

    /** 8 KB a second, after the first minute. A trickle could otherwise hold the body budget for ever. */
    private static final long SLOWEST_UPLOAD_NANOS_PER_BYTE = SECONDS.toNanos(1) / 8192;

    /** Longer than load balancers keep their side (up to ten minutes), so that they never send into a close. */
    private static final long IDLE_TIMEOUT_NANOS = SECONDS.toNanos(620);

    /** Closing on unread bytes resets the connection and can destroy the answer, so they are read for this long. */
    private static final long LINGER_NANOS = SECONDS.toNanos(5);

    /** The rest of a refused body is read and dropped up to this size, to keep the connection. */
    private static final long MAX_DISCARDED_BYTES = 256 << 10;

    private final Channel channel;
    private final Runnable endOutput;
    private final FrontDoor frontDoor;
    private final CallObserver observer;
    private final boolean overLimit;
    private final Deadline readDeadline;
    private final Deadline writeDeadline;
    private @Nullable ClientReply reply;
    private @Nullable Exchange exchange;
    private long uploadDueNanos;
    private boolean readingBody;
    private boolean bodyDiscardable;
    private boolean lastRequest;
    private boolean ignoringInput;
    private volatile boolean busy;

    ClientConnection(
            Channel channel, Runnable endOutput, FrontDoor frontDoor, CallObserver observer, boolean overLimit) {
        this.channel = channel;
        this.endOutput = endOutput;
        this.frontDoor = frontDoor;
        this.observer = observer;
        this.overLimit = overLimit;
        readDeadline = new Deadline(channel.eventLoop(), this::readTimedOut);
        writeDeadline = new Deadline(channel.eventLoop(), channel::close);
        readDeadline.expireIn(overLimit ? LINGER_NANOS : HEAD_TIMEOUT_NANOS);
    }

    Channel channel() {
        return channel;
    }

    boolean isOverLimit() {
        return overLimit;
    }

    /** Safe from any thread. */
    boolean isBusy() {
        return busy;
    }

    /** A request's first line has arrived; its headers must follow soon. */
    void requestStarted() {
        if (reply == null && !lastRequest && !overLimit) {
            readDeadline.expireIn(HEAD_TIMEOUT_NANOS);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        try {
            if (!ignoringInput && message instanceof HttpRequest request) {
                readHead(request);
            }
            if (!ignoringInput && message instanceof HttpContent content) {
                readBody(content);
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    private void readHead(HttpRequest request) {
        if (reply != null || lastRequest || !channel.isWritable()) {
            stopReading();
            if (reply == null) {
                closeWhenFlushed();
            }
            return;
        }
        Refusal malformed = RequestDecoder.check(request);
        ClientReply started = new ClientReply(this, request, observer);
        reply = started;
        busy = true;
        readingBody = true;
        if (malformed != null) {
            stopReading();
            started.refuse(malformed);
            return;
        }
        lastRequest = overLimit || !request.protocolVersion().isKeepAliveDefault() || !HttpUtil.isKeepAlive(request);
        boolean expectsContinue = HttpUtil.is100ContinueExpected(request);
        long declaredBytes = HttpUtil.isTransferEncodingChunked(request) ? -1 : HttpUtil.getContentLength(request, 0L);
        bodyDiscardable = !expectsContinue && declaredBytes >= 0 && declaredBytes <= MAX_DISCARDED_BYTES;
        readDeadline.expireIn(STALL_TIMEOUT_NANOS);
        uploadDueNanos = readDeadline.dueNanos();
        exchange = frontDoor.open(request, declaredBytes, started);
        if (exchange != null && expectsContinue) {
            channel.writeAndFlush(
                    HeadWriter.start().text("HTTP/1.1 100 Continue").endLine().finish(channel.alloc(), 0));
        }
    }

    private void readBody(HttpContent content) {
        if (content.decoderResult().isFailure()) {
            failRequest(RequestDecoder.explainInBody(content.decoderResult().cause()));
            return;
        }
        if (content instanceof LastHttpContent) {
            readingBody = false;
            readDeadline.clear();
            if (reply == null) {
                awaitNextRequest();
            }
        } else if (reply != null) {
            uploadDueNanos += content.content().readableBytes() * SLOWEST_UPLOAD_NANOS_PER_BYTE;
            long nowNanos = channel.eventLoop().ticker().nanoTime();
            readDeadline.expireIn(Math.min(STALL_TIMEOUT_NANOS, uploadDueNanos - nowNanos));
        }
        if (exchange != null) {
            Exchange receiving = exchange;
            receiving.guard(() -> receiving.receive(content.content(), !readingBody));
        }
    }

    private void readTimedOut() {
        failRequest(Refusal.permanent(408, "body_timeout", "The request body stopped arriving, or came too slowly."));
    }

    private void failRequest(Refusal refusal) {
        stopReading();
        if (exchange != null) {
            exchange.interrupt(refusal);
        } else {
            channel.close();
        }
    }

    void stopReading() {
        ignoringInput = true;
        lastRequest = true;
    }

    /** Decides, as an answer begins, whether the connection outlives it. */
    boolean closesAfterReply() {
        lastRequest |= (readingBody && !bodyDiscardable) || frontDoor.isClosing();
        return lastRequest;
    }

    /** Sends an answer's last bytes, and takes ownership of them. */
    void finishReply(ByteBuf lastBytes, boolean abort) {
        reply = null;
        exchange = null;
        busy = false;
        if (abort) {
            stopReading();
        }
        Transport.send(channel, lastBytes);
        if (readingBody) {
            readDeadline.expireIn(LINGER_NANOS);
            if (ignoringInput) {
                endOutputWhenFlushed();
            }
        } else {
            awaitNextRequest();
        }
    }

    private void awaitNextRequest() {
        readDeadline.expireIn(lastRequest ? STALL_TIMEOUT_NANOS : IDLE_TIMEOUT_NANOS);
        if (lastRequest) {
            closeWhenFlushed();
        }
    }

    void closeWhenFlushed() {
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }

    private void endOutputWhenFlushed() {
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(done -> endOutput.run());
    }

    /** Safe from any thread. */
    void shutDown() {
        channel.eventLoop().execute(() -> {
            stopReading();
            if (exchange != null) {
                exchange.interrupt(Refusal.busy("shutting_down", "The gateway shut down before the call finished."));
            }
            closeWhenFlushed();
        });
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (!channel.isWritable()) {
            writeDeadline.expireIn(STALL_TIMEOUT_NANOS);
            return;
        }
        writeDeadline.clear();
        if (exchange != null) {
            exchange.clientDrained();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        stopReading();
        if (exchange != null) {
            exchange.clientLeft();
        }
        readDeadline.close();
        writeDeadline.close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // Resets and failed handshakes are the client's business.
        if (!(cause instanceof IOException || cause instanceof CodecException)) {
            LOG.error("Closing a client connection after an internal error", cause);
        }
        channel.close();
    }
}
