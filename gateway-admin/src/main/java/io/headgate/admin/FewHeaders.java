package io.headgate.admin;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.TooLongHttpHeaderException;

/**
 * Makes the decoder give up on a request with too many headers, as it reads them. A bound on their bytes is not enough,
 * because a three-byte header takes a hundred on the heap.
 */
final class FewHeaders implements HttpHeadersFactory {
    static final int MAX = 100;

    @Override
    public HttpHeaders newHeaders() {
        return new DefaultHttpHeaders() {
            @Override
            public HttpHeaders add(CharSequence name, Object value) {
                if (size() >= MAX) {
                    throw new TooLongHttpHeaderException("More than " + MAX + " headers");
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
