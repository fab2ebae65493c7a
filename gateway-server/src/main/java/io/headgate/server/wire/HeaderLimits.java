package io.headgate.server.wire;

import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.TooLongHttpHeaderException;

/** Bounds on one message's headers, checked while they are decoded. One instance a decoder. */
public final class HeaderLimits {
    public static final int MAX_BYTES = 64 << 10;

    /** Each header costs far more memory and time than its few bytes. */
    public static final int MAX_COUNT = 256;

    private int count;

    public static HttpDecoderConfig decoderConfig() {
        return new HttpDecoderConfig().setMaxHeaderSize(MAX_BYTES).setMaxChunkSize(Integer.MAX_VALUE);
    }

    public void messageStarted() {
        count = 0;
    }

    public void headerStarted() {
        if (++count > MAX_COUNT) {
            throw new TooLongHttpHeaderException("more than " + MAX_COUNT + " headers");
        }
    }
}
