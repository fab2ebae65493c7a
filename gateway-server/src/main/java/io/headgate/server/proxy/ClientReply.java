package io.headgate.server.proxy;

import io.headgate.core.call.CallRecord.Ending;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Dialect;
import io.headgate.server.memory.IdempotentCalls;
import io.headgate.server.request.Refusal;
import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.HeadWriter;
import io.headgate.server.wire.HeaderFilter;
import io.headgate.server.wire.MessageWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one answer to a request, and the call's one record. The call's event loop owns it. */
final class ClientReply {
    static final long UNKNOWN_LENGTH = -1;

    /** nginx's code for a client that left before it had a status. */
    private static final int CLIENT_LEFT = 499;

    /** These describe the provider's host and session, not the gateway's. */
    private static final HeaderFilter PROVIDER_HEADERS = HeaderFilter.HOP_BY_HOP.alsoDropping(List.of(
            "x-request-id",
            "set-cookie",
            "alt-svc",
            "strict-transport-security",
            "access-control-allow-origin",
            "access-control-allow-credentials",
            "access-control-expose-headers"));

    private static final HttpHeaders EVENT_STREAM = new DefaultHttpHeaders()
            .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_EVENT_STREAM)
            .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_CACHE);

    /** Some clients stop parsing at a comment that starts with "ping". */
    private static final byte[] KEEP_ALIVE_COMMENT = Bytes.ascii(": keep-alive\n\n");

    final CallTrail trail = new CallTrail();
    private final ClientConnection connection;
    private final Channel channel;
    private final CallObserver observer;
    private final MessageWriter message;
    private final boolean bodyless;
    private final boolean canChunk;
    private Dialect dialect;
    private @Nullable String corsOrigin;
    private IdempotentCalls.@Nullable Recording recording;
    private int status;
    private boolean eventStream;

    ClientReply(ClientConnection connection, HttpRequest request, CallObserver observer) {
        this.connection = connection;
        this.observer = observer;
        channel = connection.channel();
        message = new MessageWriter(channel);
        bodyless = request.method().equals(HttpMethod.HEAD);
        canChunk = request.protocolVersion().equals(HttpVersion.HTTP_1_1);
        dialect = request.headers().contains(OwnHeaders.ANTHROPIC_VERSION) ? Dialect.ANTHROPIC : Dialect.OPENAI;
    }

    ClientConnection connection() {
        return connection;
    }

    Dialect dialect() {
        return dialect;
    }

    /** An API that only one vendor has settles the dialect, whatever the headers suggest. */
    void answering(Api api) {
        trail.api = api;
        if (api != Api.STORED_RESOURCES) {
            dialect = api.dialect();
        }
    }

    void allowOrigin(String origin) {
        corsOrigin = origin;
    }

    void recordInto(IdempotentCalls.Recording answer) {
        recording = answer;
    }

    /** Whether a repeat of this call waits for its answer. If so, {@code deserted} runs when none does any more. */
    boolean isAwaited(Runnable deserted) {
        return recording != null && recording.isAwaited(deserted);
    }

    /** Whether the status has been sent. */
    boolean hasBegun() {
        return status != 0;
    }

    /** Whether the client has stopped taking bytes for now. */
    boolean isBackedUp() {
        return !channel.isWritable() && channel.isActive();
    }

    void begin(int statusCode, HttpHeaders headers, long contentLength) {
        status = statusCode;
        HeadWriter head = HeadWriter.start()
                .text("HTTP/1.1 ")
                .text(HttpResponseStatus.valueOf(statusCode).codeAsText())
                .text(" ")
                .text(HttpResponseStatus.valueOf(statusCode).reasonPhrase())
                .endLine();
        PROVIDER_HEADERS.copy(headers, head);
        String providerRequestId = headers.get(OwnHeaders.REQUEST_ID);
        if (providerRequestId != null) {
            head.header(OwnHeaders.PROVIDER_REQUEST_ID, providerRequestId);
        }
        trail.writeHeaders(head);
        if (dialect == Dialect.ANTHROPIC && !headers.contains(OwnHeaders.ANTHROPIC_REQUEST_ID)) {
            head.header(OwnHeaders.ANTHROPIC_REQUEST_ID, trail.requestId);
        }
        if (corsOrigin != null) {
            Cors.allow(corsOrigin, head);
        }
        if (eventStream) {
            head.header("x-accel-buffering", "no"); // For an nginx in front, which would hold events back.
        }
        boolean chunked = contentLength == UNKNOWN_LENGTH && canChunk;
        if (chunked) {
            head.header(HttpHeaderNames.TRANSFER_ENCODING, HttpHeaderValues.CHUNKED);
        } else if (contentLength != UNKNOWN_LENGTH && statusCode != 204) {
            head.header(HttpHeaderNames.CONTENT_LENGTH, contentLength);
        }
        if (connection.closesAfterReply()) {
            head.header(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
        }
        if (contentLength != UNKNOWN_LENGTH) {
            message.expect(contentLength);
        }
        message.begin(head, chunked);
        if (recording != null) {
            recording.begin(statusCode, headers, trail.channel);
        }
    }

    /** Does nothing if a keep-alive comment has already begun the stream. */
    void beginEventStream(int statusCode, HttpHeaders headers) {
        if (!hasBegun()) {
            eventStream = true;
            begin(statusCode, headers, UNKNOWN_LENGTH);
        }
    }

    /** The first comment commits the answer to being a 200 stream. */
    void sendKeepAlive() {
        beginEventStream(200, EVENT_STREAM);
        if (eventStream && !isBackedUp()) {
            append(KEEP_ALIVE_COMMENT);
            flush();
        }
    }

    /** See {@link MessageWriter#expect}. */
    void expect(int bytes) {
        message.expect(bytes);
    }

    void append(byte[] bytes) {
        append(bytes, 0, bytes.length);
    }

    void append(byte[] bytes, int start, int end) {
        if (!bodyless) {
            message.append(bytes, start, end);
        }
        if (recording != null) {
            recording.append(Arrays.copyOfRange(bytes, start, end));
        }
    }

    /** See {@link MessageWriter#append(ByteBuf)}. */
    void append(ByteBuf bytes) {
        message.append(bytes);
        if (recording != null) {
            recording.append(ByteBufUtil.getBytes(bytes));
        }
    }

    void flush() {
        message.flush();
    }

    void end(Ending ending) {
        record(ending);
        endUnrecorded();
    }

    private void endUnrecorded() {
        connection.finishReply(message.takeLast(), false);
    }

    /** Closes the connection without ending the body, so that no client can take what it got for a whole answer. */
    void abort(Ending ending) {
        record(ending);
        if (!canChunk && !eventStream && channel.isActive()) {
            // On HTTP/1.0 an orderly close ends the body, so only a reset can say that it is not whole.
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
        }
        connection.finishReply(message.take(), true);
    }

    private void record(Ending ending) {
        if (recording != null) {
            recording.finish(ending == Ending.SERVED);
        }
        observer.callEnded(trail.toRecord(hasBegun() ? status : CLIENT_LEFT, ending));
    }

    /** Answers a request that is no provider call, such as a health check, and leaves no record of it. */
    void answerLocally(int statusCode, HttpHeaders headers, byte[] body) {
        begin(statusCode, headers, body.length);
        append(body);
        endUnrecorded();
    }

    void refuse(Refusal refusal) {
        fail(refusal, ErrorShapes.headers(refusal), Ending.REFUSED);
    }

    /** Answers with the gateway's own error. If the answer has begun, it breaks it off, with an event if it can. */
    void fail(Refusal refusal, HttpHeaders headers, Ending ending) {
        trail.reason = refusal.reason();
        if (hasBegun()) {
            if (eventStream) {
                append(ErrorShapes.event(refusal, trail.api));
            }
            abort(ending);
            return;
        }
        byte[] body = ErrorShapes.body(refusal, dialect);
        begin(refusal.status(), headers, body.length);
        append(body);
        end(ending);
    }
}
