package io.headgate.server.proxy;

import io.netty.util.AsciiString;

/** Header names that Netty has no constant for. */
final class OwnHeaders {
    static final AsciiString REQUEST_ID = AsciiString.cached("x-request-id");
    static final AsciiString PROVIDER_REQUEST_ID = AsciiString.cached("x-provider-request-id");
    static final AsciiString ANTHROPIC_REQUEST_ID = AsciiString.cached("request-id");
    static final AsciiString CHANNEL = AsciiString.cached("x-headgate-channel");
    static final AsciiString QUEUE_MS = AsciiString.cached("x-headgate-queue-ms");
    static final AsciiString ATTEMPTS = AsciiString.cached("x-headgate-attempts");
    static final AsciiString DEGRADED_FROM = AsciiString.cached("x-headgate-degraded-from");
    static final AsciiString REASON = AsciiString.cached("x-headgate-reason");
    static final AsciiString CLASS = AsciiString.cached("x-headgate-class");
    static final AsciiString MAX_WAIT = AsciiString.cached("x-headgate-max-wait");
    static final AsciiString SHOULD_RETRY = AsciiString.cached("x-should-retry");
    static final AsciiString RETRY_AFTER_MS = AsciiString.cached("retry-after-ms");
    static final AsciiString ANTHROPIC_VERSION = AsciiString.cached("anthropic-version");
    static final AsciiString IDEMPOTENCY_KEY = AsciiString.cached("idempotency-key");
    static final AsciiString REPLAYED = AsciiString.cached("idempotent-replayed");
    static final AsciiString TRACEPARENT = AsciiString.cached("traceparent");

    private OwnHeaders() {}
}
