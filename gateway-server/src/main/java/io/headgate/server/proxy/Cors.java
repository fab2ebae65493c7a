package io.headgate.server.proxy;

import io.headgate.server.wire.HeadWriter;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;

/** Cross-origin answers, for the origins that the operator has listed. */
final class Cors {
    private static final int PREFLIGHT_CACHE_SECONDS = 600;

    private Cors() {}

    static void allow(String origin, HeadWriter head) {
        head.header(HttpHeaderNames.ACCESS_CONTROL_ALLOW_ORIGIN, origin)
                .header(HttpHeaderNames.ACCESS_CONTROL_EXPOSE_HEADERS, "*")
                .header(HttpHeaderNames.VARY, HttpHeaderNames.ORIGIN);
    }

    static HttpHeaders preflight(HttpHeaders request) {
        return new DefaultHttpHeaders()
                .set(HttpHeaderNames.ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE")
                .set(
                        HttpHeaderNames.ACCESS_CONTROL_ALLOW_HEADERS,
                        request.get(HttpHeaderNames.ACCESS_CONTROL_REQUEST_HEADERS, "authorization, content-type"))
                .set(HttpHeaderNames.ACCESS_CONTROL_MAX_AGE, PREFLIGHT_CACHE_SECONDS);
    }
}
