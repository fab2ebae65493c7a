package io.headgate.sim.traffic;

import static java.util.Objects.requireNonNullElse;

import java.util.OptionalLong;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The default retry policy of the OpenAI SDKs. */
public final class SdkRetries {
    private static final int MAX_TRIES = 3;
    private static final long FIRST_BACKOFF_NANOS = 500_000_000;
    private static final long LONGEST_HINT_NANOS = 60_000_000_000L;

    private SdkRetries() {}

    /** Reads an error response, given a look-up of its headers by lower-case name. */
    public static Reply.Failed read(int status, Function<String, @Nullable String> headers) {
        String shouldRetry = headers.apply("x-should-retry");
        boolean retryable = shouldRetry != null
                ? shouldRetry.equals("true")
                : status == 408 || status == 409 || status == 429 || status >= 500;
        long hint = hintNanos(headers.apply("retry-after-ms"), 1e6);
        return new Reply.Failed(
                requireNonNullElse(headers.apply("x-headgate-reason"), "status " + status),
                retryable,
                hint != Reply.NO_HINT ? hint : hintNanos(headers.apply("retry-after"), 1e9));
    }

    /** How long the client sleeps after its try number {@code tries}; empty when it is done. */
    public static OptionalLong delayNanos(Reply reply, int tries, RandomGenerator random) {
        if (!(reply instanceof Reply.Failed failed) || !failed.retryable() || tries >= MAX_TRIES) {
            return OptionalLong.empty();
        }
        if (failed.retryAfterNanos() > 0 && failed.retryAfterNanos() <= LONGEST_HINT_NANOS) {
            return OptionalLong.of(failed.retryAfterNanos());
        }
        return OptionalLong.of((long) ((FIRST_BACKOFF_NANOS << (tries - 1)) * random.nextDouble(0.75, 1)));
    }

    private static long hintNanos(@Nullable String value, double unitNanos) {
        try {
            return value == null ? Reply.NO_HINT : (long) (Double.parseDouble(value) * unitNanos);
        } catch (NumberFormatException notANumber) {
            return Reply.NO_HINT;
        }
    }
}
