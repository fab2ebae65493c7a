package io.headgate.core.call;

import io.headgate.core.provider.Api;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One finished client call, as logs, metrics and traces see it. It holds no prompt and no key.
 *
 * @param client empty when the caller was not identified
 * @param api null when the path is unknown
 * @param model the caller's text, at most 256 characters; empty when it named none
 * @param degradedTo the model that served in its place
 * @param status the HTTP status that the client got; 499 when it left before one was sent
 * @param reason the x-headgate-reason of a refusal or abort, from a fixed set; otherwise null
 * @param firstTokenNanos from arrival to a stream's first content, or -1
 * @param reservedTokens what admission charged for the last attempt
 * @param rateLimitHeaders from the last provider response, by lower-case name
 */
public record CallRecord(
        String requestId,
        long arrivalEpochMillis,
        String client,
        String priorityClass,
        @Nullable Api api,
        String model,
        @Nullable String degradedTo,
        boolean streamed,
        int status,
        Ending ending,
        @Nullable String reason,
        long waitNanos,
        WaitCause waitCause,
        long firstTokenNanos,
        long durationNanos,
        CallSize size,
        long reservedTokens,
        Usage usage,
        List<AttemptRecord> attempts,
        Map<String, String> rateLimitHeaders,
        @Nullable String traceparent) {

    public enum Ending {
        /** A provider's successful answer reached the client whole. */
        SERVED,
        /** The client got a provider's error, or the gateway's account of it. */
        FAILED,
        /** The gateway turned the call away. */
        REFUSED,
        /** The answer broke off part-way. */
        ABORTED,
        /** The client left. */
        CANCELLED
    }
}
