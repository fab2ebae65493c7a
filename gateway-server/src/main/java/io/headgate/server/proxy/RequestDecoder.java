package io.headgate.server.proxy;

import io.headgate.admin.HeaderLimits;
import io.headgate.server.request.Refusal;
import io.headgate.server.wire.HeaderNames;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.AsciiString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Netty's request decoder, with the gateway's limits, and refusing framing that two parsers could read differently. */
final class RequestDecoder extends HttpRequestDecoder {
    static final int MAX_LINE_BYTES = 16 << 10;

    private final Runnable requestStarted;

    RequestDecoder(Runnable requestStarted) {
        super(HeaderLimits.decoderConfig().setMaxInitialLineLength(MAX_LINE_BYTES));
        this.requestStarted = requestStarted;
    }

    @Override
    protected HttpMessage createMessage(String[] initialLine) throws Exception {
        requestStarted.run();
        return super.createMessage(initialLine);
    }

    @Override
    protected AsciiString splitHeaderName(byte[] line, int start, int length) {
        return HeaderNames.of(line, start, length);
    }

    @Override
    protected void handleTransferEncodingChunkedWithContentLength(HttpMessage message) {
        throw new IllegalArgumentException("Content-Length together with Transfer-Encoding");
    }

    /** Why the request cannot be taken as HTTP, or null. After a refusal the connection must be closed. */
    static @Nullable Refusal check(HttpRequest request) {
        if (request.decoderResult().isFailure()) {
            return explain(request.decoderResult().cause());
        }
        HttpHeaders headers = request.headers();
        boolean current = request.protocolVersion().equals(HttpVersion.HTTP_1_1);
        if (!current && !request.protocolVersion().equals(HttpVersion.HTTP_1_0)) {
            return Refusal.permanent(505, "bad_request", "Only HTTP/1.1 and HTTP/1.0 are served.");
        }
        if (headers.contains(HttpHeaderNames.TRANSFER_ENCODING)) {
            List<String> codings = headers.getAll(HttpHeaderNames.TRANSFER_ENCODING);
            if (!current || codings.size() != 1 || !codings.getFirst().equalsIgnoreCase("chunked")) {
                return Refusal.badRequest("Transfer-Encoding must be 'chunked' alone, on HTTP/1.1.");
            }
        }
        if (current && headers.getAll(HttpHeaderNames.HOST).size() != 1) {
            return Refusal.badRequest("The request must have exactly one Host header.");
        }
        return null;
    }

    static Refusal explainInBody(Throwable failure) {
        return failure instanceof TooLongHttpLineException
                ? Refusal.badRequest("A chunk's size line is longer than " + MAX_LINE_BYTES + " bytes.")
                : explain(failure);
    }

    private static Refusal explain(Throwable failure) {
        if (failure instanceof TooLongHttpLineException) {
            return Refusal.permanent(414, "url_too_long", "The URL is longer than " + MAX_LINE_BYTES + " bytes.");
        }
        if (failure instanceof TooLongHttpHeaderException) {
            return Refusal.permanent(
                    431,
                    "headers_too_large",
                    "There are more than " + HeaderLimits.MAX_COUNT + " headers, or more than " + HeaderLimits.MAX_BYTES
                            + " bytes of them.");
        }
        // Netty's message can quote a header's value, which might be a key.
        return Refusal.badRequest("The request is not valid HTTP: its first line, a header or its framing"
                + " (Content-Length, Transfer-Encoding) is malformed or ambiguous.");
    }
}
