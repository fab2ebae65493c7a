package io.headgate.server.upstream;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.admin.HeaderLimits;
import io.headgate.server.wire.Deadline;
import io.headgate.server.wire.HeaderNames;
import io.headgate.server.wire.Transport;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/1.1 connection to a provider, owned by its event loop.
 *
 * <p>It is reused only after the request was written in full, the final response was read in full, and nothing followed
 * it. Anything less could hand one caller's reply to another.
 */
public final class ProviderConnection extends ChannelInboundHandlerAdapter {
    /** Local servers (Node, uvicorn) drop an idle connection after five seconds, and hosted ones after a minute. */
    private static final long PLAIN_IDLE_NANOS = SECONDS.toNanos(4);

    private static final long TLS_IDLE_NANOS = SECONDS.toNanos(50);

    /** So that a change in DNS takes effect under steady traffic too. */
    private static final long MAX_AGE_NANOS = SECONDS.toNanos(600);

    /** A large body leaves in steps, so that encrypting it neither holds up the loop nor doubles its memory. */
    private static final int WRITE_STEP_BYTES = 512 << 10;

    /**
     * Netty starts a socket by gathering this much into one write, and gathers more only after it has gathered nearly as
     * much. Behind a larger piece the head would always leave alone, at the cost of a packet.
     */
    private static final int PIECE_BYTES = 32 << 10;

    private final Channel channel;
    private final ConnectionPool pool;
    private final Origin origin;
    private final Decoder decoder;
    private final Deadline deadline;
    private final long openedNanos = System.nanoTime();
    private @Nullable ResponseListener listener;
    private @Nullable ChannelFuture requestWritten;
    private boolean inInterimResponse;
    private boolean keepAlive;
    private boolean justFinished;

    /** Null for a plain reply, which is what the gateway asks for. */
    private @Nullable Inflation inflation;

    private ProviderConnection(Channel channel, ConnectionPool pool, Origin origin, Decoder decoder) {
        this.channel = channel;
        this.pool = pool;
        this.origin = origin;
        this.decoder = decoder;
        deadline = new Deadline(channel.eventLoop(), this::expired);
    }

    static void install(ChannelPipeline pipeline, ConnectionPool pool, Origin origin) {
        Decoder decoder = new Decoder();
        pipeline.addLast(decoder, new ChunkJoiner(), new ProviderConnection(pipeline.channel(), pool, origin, decoder));
    }

    boolean isOpen() {
        return channel.isActive();
    }

    /** Takes ownership of both buffers. */
    public void send(ByteBuf head, ByteBuf body, ResponseListener responseListener) {
        listener = responseListener;
        if (body.readableBytes() <= head.writableBytes()) {
            head.writeBytes(body);
            body.release();
            writeRest(head);
        } else {
            channel.write(head);
            writeRest(body);
        }
    }

    private void writeRest(ByteBuf rest) {
        boolean isLastStep = rest.readableBytes() <= WRITE_STEP_BYTES;
        for (int left = Math.min(rest.readableBytes(), WRITE_STEP_BYTES);
                left >= 2 * PIECE_BYTES;
                left -= PIECE_BYTES) {
            channel.write(rest.readRetainedSlice(PIECE_BYTES));
        }
        if (isLastStep) {
            requestWritten = Transport.send(channel, rest);
            return;
        }
        requestWritten = null;
        channel.writeAndFlush(rest.readRetainedSlice(PIECE_BYTES)).addListener(step -> {
            if (step.isSuccess()) {
                channel.eventLoop().execute(() -> writeRest(rest));
            } else {
                rest.release();
            }
        });
    }

    public void expireIn(Duration timeout) {
        deadline.expireIn(timeout.toNanos());
    }

    /** Stops reading, and the clock with it: the provider is not to blame for a pause of ours. */
    public void pause() {
        deadline.clear();
        if (inflation == null) {
            channel.config().setAutoRead(false);
        } else {
            inflation.pause();
        }
    }

    public void resume() {
        if (inflation == null) {
            channel.config().setAutoRead(true);
        } else {
            inflation.resume();
        }
    }

    /** Ends the call at the provider. The listener hears no more. */
    public void close() {
        listener = null;
        justFinished = false;
        if (inflation != null) {
            inflation.close();
            inflation = null;
        }
        deadline.close();
        channel.close();
    }

    /** Puts a connection with no call on it into the pool. */
    public void release() {
        if (channel.isActive() && System.nanoTime() - openedNanos < MAX_AGE_NANOS && pool.offer(origin, this)) {
            deadline.expireIn(origin.tls() == null ? PLAIN_IDLE_NANOS : TLS_IDLE_NANOS);
            resume();
        } else {
            close();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        try {
            ResponseListener current = listener;
            if (current == null) {
                close(); // Nobody asked for this.
            } else if (inflation != null && !inflation.expectsMore()) {
                channel.close(); // Nor for this, but what came before it is still to be delivered.
            } else if (!(message instanceof HttpObject part)) {
                broken(Break.INVALID);
            } else if (part.decoderResult().isFailure()) {
                broken(
                        part.decoderResult().cause() instanceof TooLongHttpHeaderException
                                ? Break.TOO_MANY_HEADERS
                                : Break.INVALID);
            } else if (part instanceof HttpResponse head) {
                readHead(head, current);
            } else {
                readContent((HttpContent) part, current);
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    private void readHead(HttpResponse head, ResponseListener current) {
        inInterimResponse = head.status().code() < 200;
        if (!inInterimResponse) {
            keepAlive = HttpUtil.isKeepAlive(head);
            CompressedBody body = CompressedBody.announcedBy(head.headers(), channel.alloc());
            if (body != null) {
                inflation = new Inflation(channel, body, current, this::inflated, this::closeAsBroken);
            }
            current.onHead(head);
        }
    }

    private void readContent(HttpContent content, ResponseListener current) {
        if (inflation != null) {
            inflation.add(content);
        } else if (!inInterimResponse && content.content().isReadable()) {
            current.onContent(content.content());
        }
        if (content instanceof LastHttpContent) {
            decoder.unfinishedMessages--;
            if (!inInterimResponse && inflation == null) {
                end();
            }
        }
    }

    private void end() {
        ResponseListener current = listener;
        if (current != null) {
            listener = null;
            justFinished = true;
            current.onEnd();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (inflation == null) {
            readComplete();
        } else {
            inflation.takeTurn();
        }
    }

    private void readComplete() {
        if (listener != null) {
            listener.onReadComplete();
        } else if (justFinished) {
            justFinished = false;
            if (keepAlive && decoder.isBetweenMessages() && requestWritten != null && requestWritten.isSuccess()) {
                release();
            } else {
                close();
            }
        }
    }

    private void inflated() {
        inflation = null;
        end();
        readComplete();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        deadline.close();
        pool.forget(origin, this);
        broken(Break.CLOSED);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        broken(cause instanceof IOException ? Break.RESET : Break.UNDECODABLE);
    }

    private void broken(Break why) {
        if (inflation == null) {
            closeAsBroken(why);
        } else {
            inflation.breakLater(why);
            channel.close();
        }
    }

    private void closeAsBroken(Break why) {
        ResponseListener current = listener;
        close();
        if (current != null) {
            current.onBroken(why.kind(), why.cause());
        }
    }

    private void expired() {
        if (listener != null) {
            listener.onTimeout();
        } else {
            close();
        }
    }

    private static final class Decoder extends HttpResponseDecoder {
        int unfinishedMessages;

        Decoder() {
            super(HeaderLimits.decoderConfig());
        }

        @Override
        protected HttpMessage createMessage(String[] initialLine) {
            unfinishedMessages++;
            return super.createMessage(initialLine);
        }

        @Override
        protected AsciiString splitHeaderName(byte[] line, int start, int length) {
            return HeaderNames.of(line, start, length);
        }

        boolean isBetweenMessages() {
            return unfinishedMessages == 0 && actualReadableBytes() == 0;
        }
    }
}
