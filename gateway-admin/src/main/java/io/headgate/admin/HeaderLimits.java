package io.headgate.admin;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.TooLongHttpHeaderException;

/** Bounds on one message's headers, for both listeners and for providers' replies, checked while they are decoded. */
public final class HeaderLimits implements HttpHeadersFactory {
    public static final int MAX_BYTES = 64 << 10;

    /** A bound on bytes is not enough, because a three-byte header takes a hundred on the heap. */
    public static final int MAX_COUNT = 256;

    private static final HeaderLimits FACTORY = new HeaderLimits();

    private HeaderLimits() {}

    public static HttpDecoderConfig decoderConfig() {
        return new HttpDecoderConfig()
                .setMaxHeaderSize(MAX_BYTES)
                .setMaxChunkSize(Integer.MAX_VALUE)
                .setHeadersFactory(FACTORY)
                .setTrailersFactory(FACTORY);
    }

    @Override
    public HttpHeaders newHeaders() {
        return new DefaultHttpHeaders() {
            @Override
            public HttpHeaders add(CharSequence name, Object value) {
                if (size() >= MAX_COUNT) {
                    throw new TooLongHttpHeaderException("more than " + MAX_COUNT + " headers");
                }
                return super.add(name, value);
            }
        };
    }

    @Override
    public HttpHeaders newEmptyHeaders() {
        return newHeaders();
    }
}
