package io.headgate.core.provider;

import static io.headgate.core.provider.Reading.UNKNOWN;

import io.headgate.core.config.Durations;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;

/** A reset header: a Go duration, an RFC 3339 time, an epoch time, or a bare count of seconds or milliseconds. */
record ResetTime(long nanos, long roundingNanos) {
    /** The longest window in use is a month. */
    static final long LONGEST_NANOS = TimeUnit.DAYS.toNanos(32);

    private static final ResetTime NONE = new ResetTime(UNKNOWN, 0);
    private static final long MILLISECOND = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    /** No wait is this many seconds or milliseconds, and every epoch time since 2001 is more. */
    private static final long FIRST_EPOCH_SECOND = 1_000_000_000;

    /** The budget's other figures, which may be unknown, tell the unit of a bare number. */
    static ResetTime parse(String text, long limit, long remaining, long windowNanos, long nowEpochMillis) {
        if (text.length() > 10 && text.charAt(4) == '-') {
            return timestamp(text, nowEpochMillis);
        }
        long nanos = Durations.parseNanos(text);
        if (nanos != Durations.INVALID) {
            return of(nanos, Durations.resolutionNanos(text));
        }
        long number = Durations.parseNanos(text, 1);
        if (number == Durations.INVALID) {
            return NONE;
        }
        if (number >= FIRST_EPOCH_SECOND * 1_000) {
            return until(number, nowEpochMillis, MILLISECOND);
        }
        if (number >= FIRST_EPOCH_SECOND) {
            return until(Durations.parseNanos(text, 1_000), nowEpochMillis, Durations.resolutionNanos(text));
        }
        return text.indexOf('.') < 0 && isMillis(number, limit, remaining, windowNanos)
                ? of(number * MILLISECOND, MILLISECOND)
                : of(Durations.parseNanos(text, SECOND), Durations.resolutionNanos(text));
    }

    /**
     * Azure sends milliseconds from some deployments and seconds from others. The number is milliseconds if as
     * seconds it would outlast the window, or if it is close to the milliseconds that the used part takes to refill.
     */
    private static boolean isMillis(long number, long limit, long remaining, long windowNanos) {
        if (windowNanos > SECOND && number > 2 * windowNanos / SECOND) {
            return true;
        }
        if (limit == UNKNOWN || remaining == UNKNOWN) {
            return false;
        }
        double windowMillis = windowNanos == UNKNOWN ? 60_000 : (double) windowNanos / MILLISECOND;
        double refillMillis = windowMillis * (limit - remaining) / limit;
        return number > 0 && Math.abs(number - refillMillis) <= 1 + refillMillis / 10;
    }

    private static ResetTime timestamp(String text, long nowEpochMillis) {
        try {
            // Anthropic sends three of these with every reply, and the general parser takes a microsecond for each.
            boolean plain = text.length() == "2026-01-01T00:00:00Z".length() && text.endsWith("Z");
            long epochMillis = plain
                    ? plainEpochSecond(text) * 1_000
                    : OffsetDateTime.parse(text).toInstant().toEpochMilli();
            // The Date header that it is measured from is in whole seconds, whatever the timestamp's precision.
            return until(epochMillis, nowEpochMillis, SECOND);
        } catch (DateTimeException | NumberFormatException | ArithmeticException malformed) {
            return NONE;
        }
    }

    private static long plainEpochSecond(String text) {
        return LocalDateTime.of(
                        Integer.parseInt(text, 0, 4, 10),
                        Integer.parseInt(text, 5, 7, 10),
                        Integer.parseInt(text, 8, 10, 10),
                        Integer.parseInt(text, 11, 13, 10),
                        Integer.parseInt(text, 14, 16, 10),
                        Integer.parseInt(text, 17, 19, 10))
                .toEpochSecond(ZoneOffset.UTC);
    }

    private static ResetTime until(long epochMillis, long nowEpochMillis, long roundingNanos) {
        return of(TimeUnit.MILLISECONDS.toNanos(Math.max(0, epochMillis - nowEpochMillis)), roundingNanos);
    }

    private static ResetTime of(long nanos, long roundingNanos) {
        return nanos < 0 || nanos > LONGEST_NANOS ? NONE : new ResetTime(nanos, roundingNanos);
    }
}
