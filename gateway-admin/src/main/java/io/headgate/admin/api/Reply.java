package io.headgate.admin.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Map;

/** An answer from the admin port. */
public final class Reply {
    private final HttpResponseStatus status;
    private final HttpHeaders headers = new DefaultHttpHeaders();
    private final byte[] body;

    Reply(HttpResponseStatus status, String contentType, byte[] body) {
        this.status = status;
        this.body = body;
        headers.set(HttpHeaderNames.CONTENT_TYPE, contentType).setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
    }

    static Reply text(HttpResponseStatus status, String text) {
        return new Reply(status, "text/plain; charset=utf-8", (text + "\n").getBytes(UTF_8));
    }

    static Reply json(HttpResponseStatus status, Object value) {
        return new Reply(status, "application/json", Json.write(value));
    }

    static Reply ok(Object value) {
        return json(HttpResponseStatus.OK, value);
    }

    /** In the same envelope as the proxy's errors. */
    public static Reply error(HttpResponseStatus status, String message) {
        return json(status, Map.of("error", Map.of("message", message)));
    }

    Reply with(CharSequence header, String value) {
        headers.set(header, value);
        return this;
    }

    /** The caller releases it, as writing it does. */
    public FullHttpResponse toResponse() {
        return new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body), headers, EmptyHttpHeaders.INSTANCE);
    }
}
