package io.headgate.core.provider;

import static io.headgate.core.provider.Reading.UNKNOWN;

import io.headgate.core.config.Durations;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How long a provider asks callers to stay away, from its headers or else from its error's body. */
public final class RetryHint {
    /** A hint of zero would have callers spin. */
    public static final long FLOOR_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Azure has asked for a day over a limit that cleared in a minute. Asking again this often costs one call. */
    static final long CEILING_NANOS = TimeUnit.MINUTES.toNanos(5);

    private static final long MILLISECOND = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final Pattern IN_MESSAGE = Pattern.compile(
            "(?:try again|retry|wait) (?:in |after )?(?:([\\d.]+) second|(\\d[\\d.hm]*[hms])\\b)",
            Pattern.CASE_INSENSITIVE);

    private RetryHint() {}

    /** The most exact hint, within the floor and the ceiling, or {@link Reading#UNKNOWN}. */
    static long nanos(Map<String, String> lowerCaseHeaders, ErrorBody body, long nowEpochMillis) {
        long[] hints = {
            Durations.parseNanos(
                    lowerCaseHeaders.getOrDefault("retry-after-ms", "").strip(), MILLISECOND),
            retryAfter(lowerCaseHeaders.getOrDefault("retry-after", "").strip(), nowEpochMillis),
            Durations.parseNanos(body.detail("retrydelay")),
            inMessage(body.message()),
            // OpenRouter copies its headers into the body.
            ResetTime.parse(body.detail("x-ratelimit-reset"), UNKNOWN, UNKNOWN, UNKNOWN, nowEpochMillis)
                    .nanos()
        };
        boolean sawZero = false;
        for (long hint : hints) {
            if (hint > 0) {
                return Math.clamp(hint, FLOOR_NANOS, CEILING_NANOS);
            }
            // Azure sends a retry-after-ms of 0 beside a real retry-after.
            sawZero |= hint == 0;
        }
        return sawZero ? FLOOR_NANOS : UNKNOWN;
    }

    private static long retryAfter(String text, long nowEpochMillis) {
        if (!text.endsWith("GMT")) {
            return Durations.parseNanos(text, SECOND);
        }
        try {
            long epochSecond = ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME)
                    .toEpochSecond();
            return TimeUnit.MILLISECONDS.toNanos(Math.max(0, epochSecond * 1_000 - nowEpochMillis));
        } catch (DateTimeParseException malformed) {
            return UNKNOWN;
        }
    }

    private static long inMessage(String message) {
        Matcher hint = IN_MESSAGE.matcher(message);
        if (!hint.find()) {
            return UNKNOWN;
        }
        return hint.group(1) != null
                ? Durations.parseNanos(hint.group(1), SECOND)
                : Durations.parseNanos(hint.group(2));
    }
}
