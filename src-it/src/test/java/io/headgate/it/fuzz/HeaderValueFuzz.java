package io.headgate.it.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.provider.ErrorBody;
import io.headgate.core.provider.Profiles;
import io.headgate.core.provider.ProviderErrors;
import io.headgate.core.provider.ProviderProfile;
import io.headgate.core.provider.RateLimitHeaders;
import io.headgate.core.provider.Reading;
import io.headgate.server.provider.ErrorBodies;
import io.headgate.server.wire.HeadWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A provider's header values give the number that they spell or "unknown", and no text can break out of a header. */
public final class HeaderValueFuzz {
    /** A limit, a remainder, a reset, a Retry-After and an error body, between bars. */
    static final List<String> SEEDS = List.of(
            "10000|9999|6m0s|1.5|{\"error\":{\"message\":\"Limit 100, Requested 900. Please try again in 20ms.\"}}",
            "-1|0.5|2027-01-02T15:00:00Z|Sat, 02 Jan 2027 15:00:30 GMT|[{\"error\":{\"details\":[{\"retryDelay\":\"3s\"}]}}]",
            "9223372036854775807| 7 |1798902000000|0|<html>\r\nx-injected: 1\r\n\r\n");

    private static final List<String> HEADER_FAMILIES =
            List.of("x-ratelimit-%s-tokens", "x-ratelimit-%s-requests", "anthropic-ratelimit-input-tokens-%s");

    private static final long NOW_EPOCH_MILLIS = 1_798_902_000_000L;
    private static final BigDecimal LARGEST_COUNT = new BigDecimal("1000000000001");

    private HeaderValueFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, UTF_8);
        String[] values = (text + "||||").split("\\|", 6);
        // One profile and family for each input keeps a run fast.
        ProviderProfile profile =
                Profiles.all().get(input.length % Profiles.all().size());
        String family = HEADER_FAMILIES.get(input.length / Profiles.all().size() % HEADER_FAMILIES.size());
        Map<String, String> headers = Map.of(
                family.formatted("limit"),
                values[0],
                family.formatted("remaining"),
                values[1],
                family.formatted("reset"),
                values[2],
                "retry-after",
                values[3]);
        checkReading(profile, headers, count(values[0]), count(values[1]));
        checkHint(profile, headers, ErrorBodies.parse(values[4].getBytes(UTF_8)));

        ByteBuf head = HeadWriter.start().header("name", text).finish(ByteBufAllocator.DEFAULT, 0);
        String written = head.toString(ISO_8859_1);
        head.release();
        assertThat(written).matches("name: [^\\x00-\\x08\\x0a-\\x1f\\x7f]*\r\n\r\n");
    }

    private static void checkHint(ProviderProfile profile, Map<String, String> headers, ErrorBody body) {
        for (int status : new int[] {200, 400, 429, 503}) {
            long hint = ProviderErrors.classify(profile, status, headers, body, 0, NOW_EPOCH_MILLIS)
                    .retryAfterNanos();
            if (hint != Reading.UNKNOWN) {
                assertThat(Duration.ofNanos(hint)).isBetween(Duration.ofMillis(50), Duration.ofMinutes(5));
            }
        }
    }

    private static void checkReading(ProviderProfile profile, Map<String, String> headers, long limit, long remaining) {
        List<Reading> readings = RateLimitHeaders.read(profile, headers, NOW_EPOCH_MILLIS);
        boolean saysNothing = limit == 0 || (limit == Reading.UNKNOWN && remaining == Reading.UNKNOWN);
        assertThat(readings).hasSize(saysNothing ? 0 : 1);
        for (Reading reading : readings) {
            assertThat(reading.limit()).isEqualTo(limit);
            assertThat(reading.remaining()).isEqualTo(remaining);
            assertThat(reading.resetNanos())
                    .isBetween(Reading.UNKNOWN, Duration.ofDays(366).toNanos());
        }
    }

    private static long count(String value) {
        String number = value.strip();
        return number.matches("[0-9]+(\\.[0-9]*)?") && new BigDecimal(number).compareTo(LARGEST_COUNT) < 0
                ? new BigDecimal(number).longValue()
                : Reading.UNKNOWN;
    }
}
