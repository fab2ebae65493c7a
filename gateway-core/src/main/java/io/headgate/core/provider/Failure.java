package io.headgate.core.provider;

import org.jspecify.annotations.Nullable;

/**
 * Why an attempt gave no usable answer.
 *
 * @param retryAfterNanos the provider's hint, already bounded, or {@link Reading#UNKNOWN}
 * @param meter the budget that the provider named, if it did
 */
public record Failure(
        Kind kind, long retryAfterNanos, @Nullable Meter meter) {

    public enum Kind {
        /** A budget is spent for now. */
        RATE_LIMITED,
        /** Traffic grew too fast, whatever the budget says. */
        RAMP_LIMITED,
        /** The account is out of money or of a long-term quota. */
        OUT_OF_QUOTA,
        /** One model is out of a long-term quota, and the account's others may still work. */
        MODEL_OUT_OF_QUOTA,
        /** The call is larger than this account's whole limit. */
        NEVER_FITS,
        /** The account has too little credit for this call, but enough for smaller ones. */
        UNAFFORDABLE,
        /** One model or its host is in trouble, and the channel's other models may still work. */
        MODEL_UNAVAILABLE,
        /** The provider is short of capacity; the budget is untouched. */
        OVERLOADED,
        /** The provider refused the channel's key. */
        BAD_KEY,
        /** The request is wrong, and would be wrong anywhere. */
        CALLER_FAULT,
        /** The provider refused the option that the gateway added to get a stream's usage. */
        OPTION_REFUSED,
        /** A transient 5xx, an error event or a malformed reply. */
        SERVER_ERROR,
        TIMEOUT,
        /** The connection broke after the request may have been read. */
        CONNECTION_LOST,
        /** No connection was made, so the provider cannot have seen the call. */
        UNREACHABLE
    }

    public static Failure of(Kind kind) {
        return new Failure(kind, Reading.UNKNOWN, null);
    }
}
