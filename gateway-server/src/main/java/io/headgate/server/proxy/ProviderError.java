package io.headgate.server.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.core.provider.Failure;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * How an attempt failed, kept in case it turns out to be the last.
 *
 * @param response the provider's own error response, with its key masked; null when it sent none
 * @param cause the failure in words, for when the response cannot be passed on
 */
record ProviderError(Failure failure, @Nullable Response response, String cause) {

    @SuppressWarnings("ArrayRecordComponent") // Never compared as a record.
    record Response(int status, HttpHeaders headers, byte[] body) {}

    static ProviderError of(Failure.Kind kind, String cause) {
        return new ProviderError(Failure.of(kind), null, cause);
    }

    ProviderError as(Failure.Kind kind) {
        return new ProviderError(Failure.of(kind), response, cause);
    }

    boolean mentions(String word) {
        return response != null && new String(response.body, UTF_8).contains(word);
    }
}
