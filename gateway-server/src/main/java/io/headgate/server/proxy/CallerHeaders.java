package io.headgate.server.proxy;

import static java.util.Objects.requireNonNullElse;

import io.headgate.admin.Bearer;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Durations;
import io.headgate.core.config.Policy;
import io.headgate.server.request.Refusal;
import io.headgate.server.request.RefusedException;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what a caller says about itself and its call in headers. */
final class CallerHeaders {
    private static final List<AsciiString> KEYS =
            List.of(HttpHeaderNames.AUTHORIZATION, AsciiString.cached("x-api-key"), AsciiString.cached("api-key"));

    /** The official SDKs' own timeouts, in seconds. */
    private static final List<AsciiString> TIMEOUTS =
            List.of(AsciiString.cached("x-stainless-timeout"), AsciiString.cached("x-stainless-read-timeout"));

    private static final List<AsciiString> SESSIONS = Stream.of(
                    "x-session-id", "session-id", "session_id", "x-claude-code-session-id", "thread-id")
            .map(AsciiString::cached)
            .toList();

    private static final int MAX_IDEMPOTENCY_KEY_CHARS = 256;

    /** A refusal is only of use if it arrives before the caller gives up. */
    private static final double WAITABLE_PART_OF_TIMEOUT = 0.9;

    private CallerHeaders() {}

    /** Some clients send two key headers, one of them a placeholder, so each is tried. */
    static ClientConfig client(HttpHeaders headers, Settings settings) throws RefusedException {
        if (settings.acceptsAnyKey()) {
            return ClientConfig.ANONYMOUS;
        }
        boolean anyKey = false;
        for (AsciiString name : KEYS) {
            String value = headers.get(name);
            if (value != null) {
                anyKey = true;
                ClientConfig client = settings.clientWithKey(requireNonNullElse(Bearer.tokenIn(value), value));
                if (client != null) {
                    return client;
                }
            }
        }
        throw new RefusedException(Refusal.permanent(
                401,
                "invalid_api_key",
                anyKey
                        ? "The API key is not one of this gateway's client keys. A provider's key does not work here."
                        : "The request has no API key. Send a client key as 'Authorization: Bearer <key>'."));
    }

    static String priorityClass(HttpHeaders headers, ClientConfig client, Policy policy) throws RefusedException {
        String asked = headers.get(OwnHeaders.CLASS);
        if (asked == null) {
            return client.priorityClass();
        }
        if (policy.rankOf(asked) < 0) {
            throw RefusedException.badRequest(
                    "x-headgate-class is " + Refusal.quote(asked) + "; the classes are " + policy.classNames() + ".");
        }
        return policy.classOf(client, asked);
    }

    static long maxWaitNanos(HttpHeaders headers) throws RefusedException {
        long maxWait = Long.MAX_VALUE;
        String asked = headers.get(OwnHeaders.MAX_WAIT);
        if (asked != null) {
            maxWait = Durations.parseNanosOrSeconds(asked);
            if (maxWait < 0) {
                throw RefusedException.badRequest(
                        "x-headgate-max-wait is " + Refusal.quote(asked) + "; write it like 500ms, 2s or 1m.");
            }
        }
        for (AsciiString name : TIMEOUTS) {
            String seconds = headers.get(name);
            long timeout = seconds == null ? 0 : Durations.parseNanosOrSeconds(seconds);
            if (timeout > 0) {
                maxWait = Math.min(maxWait, (long) ((double) timeout * WAITABLE_PART_OF_TIMEOUT));
            }
        }
        return maxWait;
    }

    static @Nullable String idempotencyKey(HttpRequest request) throws RefusedException {
        String key = request.headers().get(OwnHeaders.IDEMPOTENCY_KEY);
        if (key != null && key.length() > MAX_IDEMPOTENCY_KEY_CHARS) {
            throw RefusedException.badRequest(
                    "Idempotency-Key is longer than " + MAX_IDEMPOTENCY_KEY_CHARS + " characters.");
        }
        return key == null || key.isEmpty() || !request.method().equals(HttpMethod.POST) ? null : key;
    }

    static @Nullable String session(HttpHeaders headers) {
        for (AsciiString name : SESSIONS) {
            String session = headers.get(name);
            if (session != null) {
                return session;
            }
        }
        return null;
    }
}
