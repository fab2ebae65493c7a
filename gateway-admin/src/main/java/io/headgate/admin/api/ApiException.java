package io.headgate.admin.api;

import static java.util.Objects.requireNonNull;

import io.netty.handler.codec.http.HttpResponseStatus;

/** Ends a request with an error that the caller can put right. */
final class ApiException extends RuntimeException {
    private final HttpResponseStatus status;

    ApiException(HttpResponseStatus status, String message) {
        super(message);
        this.status = status;
    }

    Reply reply() {
        return Reply.error(status, requireNonNull(getMessage()));
    }
}
