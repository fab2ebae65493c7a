package io.headgate.server.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.provider.Api;
import io.headgate.core.provider.Dialect;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.server.request.Refusal;
import io.headgate.server.wire.Json;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The gateway's own errors, in the forms that each dialect's SDKs turn into exceptions. */
final class ErrorShapes {
    /** One SDK ignores a hint of 60 s or more, and others retry at once on 0. */
    private static final long MAX_RETRY_AFTER_MILLIS = 59_000;

    private static final long MIN_RETRY_AFTER_MILLIS = 100;

    private ErrorShapes() {}

    static HttpHeaders jsonHeaders() {
        return new DefaultHttpHeaders().set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON);
    }

    static HttpHeaders headers(Refusal refusal) {
        HttpHeaders headers = jsonHeaders();
        if (refusal.retryAfterNanos() >= 0) {
            setRetryAfter(headers, refusal.retryAfterNanos());
        } else if (refusal.status() != 408) {
            headers.set(OwnHeaders.SHOULD_RETRY, "false");
        }
        if (refusal.status() == 401) {
            headers.set(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer");
        }
        return headers;
    }

    static void setRetryAfter(HttpHeaders headers, long nanos) {
        long millis = Math.clamp(NANOSECONDS.toMillis(nanos), MIN_RETRY_AFTER_MILLIS, MAX_RETRY_AFTER_MILLIS);
        headers.set(HttpHeaderNames.RETRY_AFTER, (millis + 999) / 1000).set(OwnHeaders.RETRY_AFTER_MS, millis);
    }

    /** Describes a client's own budgets as its dialect's provider would. */
    static void setQuota(HttpHeaders headers, List<Reading> quota, Dialect dialect) {
        for (Reading reading : quota) {
            String meter = reading.meter() == Meter.REQUESTS ? "requests" : "tokens";
            long remaining = Math.max(0, reading.remaining());
            long resetNanos = Math.max(0, reading.resetNanos());
            headers.set("x-ratelimit-limit-" + meter, reading.limit())
                    .set("x-ratelimit-remaining-" + meter, remaining)
                    .set("x-ratelimit-reset-" + meter, NANOSECONDS.toMillis(resetNanos) + "ms");
            if (dialect == Dialect.ANTHROPIC) {
                Instant reset =
                        Instant.now().plusNanos(resetNanos).plusSeconds(1).truncatedTo(ChronoUnit.SECONDS);
                headers.set("anthropic-ratelimit-" + meter + "-limit", reading.limit())
                        .set("anthropic-ratelimit-" + meter + "-remaining", remaining)
                        .set("anthropic-ratelimit-" + meter + "-reset", reset.toString());
            }
        }
    }

    static byte[] body(Refusal refusal, Dialect dialect) {
        return json(refusal, dialect).getBytes(UTF_8);
    }

    /** For Responses, the SDKs read the first of the two events and Codex the second. */
    static byte[] event(Refusal refusal, @Nullable Api api) {
        String text;
        if (api == Api.MESSAGES) {
            text = "event: error\ndata: " + json(refusal, Dialect.ANTHROPIC) + "\n\n";
        } else if (api == Api.RESPONSES || api == Api.RESPONSES_UTILITY) {
            String error = error(refusal, Dialect.OPENAI);
            text = "event: error\ndata: {\"type\":\"error\",\"sequence_number\":0,\"code\":\"" + refusal.reason()
                    + "\",\"message\":" + message(refusal) + ",\"param\":null,\"error\":" + error + "}\n\n"
                    + "event: response.failed\ndata: {\"type\":\"response.failed\",\"sequence_number\":0,\"response\":"
                    + "{\"object\":\"response\",\"status\":\"failed\",\"output\":[],\"error\":" + error + "}}\n\n";
        } else {
            text = "data: " + json(refusal, Dialect.OPENAI) + "\n\n";
        }
        return text.getBytes(UTF_8);
    }

    private static String json(Refusal refusal, Dialect dialect) {
        String start = dialect == Dialect.ANTHROPIC ? "{\"type\":\"error\",\"error\":" : "{\"error\":";
        return start + error(refusal, dialect) + "}";
    }

    private static String error(Refusal refusal, Dialect dialect) {
        String start = "{\"type\":\"" + type(refusal.status(), dialect) + "\",\"message\":" + message(refusal);
        return dialect == Dialect.ANTHROPIC
                ? start + "}"
                : start + ",\"param\":null,\"code\":\"" + refusal.reason() + "\"}";
    }

    /** Most callers see only the message, and it should say whose it is. */
    private static String message(Refusal refusal) {
        return Json.quoted("Headgate: " + refusal.message());
    }

    private static String type(int status, Dialect dialect) {
        boolean anthropic = dialect == Dialect.ANTHROPIC;
        return switch (status) {
            case 401 -> "authentication_error";
            case 403 -> "permission_error";
            case 404 -> anthropic ? "not_found_error" : "invalid_request_error";
            case 413 -> anthropic ? "request_too_large" : "invalid_request_error";
            case 429 -> "rate_limit_error";
            case 503 -> anthropic ? "overloaded_error" : "server_error";
            default -> status < 500 ? "invalid_request_error" : anthropic ? "api_error" : "server_error";
        };
    }
}
