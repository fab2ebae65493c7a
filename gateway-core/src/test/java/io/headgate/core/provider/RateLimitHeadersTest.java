package io.headgate.core.provider;

import static io.headgate.core.provider.Reading.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateLimitHeadersTest {
    private static final long NOW = Instant.parse("2026-01-27T22:25:44Z").toEpochMilli();
    private static final long MS = 1_000_000;
    private static final long SECOND = 1_000 * MS;

    @Test
    void readsOpenAisBudgetsAndSkipsAxesThatItCannotCount() {
        assertThat(read("openai", """
                ~limit-requests 10000 ~remaining-requests 9999 ~reset-requests 8.64s
                ~limit-tokens 30000 ~remaining-tokens 554 ~reset-tokens 58.891s
                ~limit-project-tokens 60000 ~remaining-project-tokens 57000 ~reset-project-tokens 3s
                ~limit-input-images 50000 ~remaining-input-images 49999 retry-after 1"""))
                .containsExactly(
                        new Reading("requests", Meter.REQUESTS, 10_000, 9_999, 8_640 * MS, UNKNOWN, 0, 10 * MS),
                        new Reading("tokens", Meter.TOKENS, 30_000, 554, 58_891 * MS, UNKNOWN, 0, MS),
                        new Reading("project-tokens", Meter.TOKENS, 60_000, 57_000, 3 * SECOND, UNKNOWN, 0, SECOND));
    }

    @Test
    void everyProfileUnderstandsOpenAisNames() {
        for (ProviderProfile profile : Profiles.all()) {
            assertThat(read(profile.name(), "~limit-tokens 6000 ~remaining-tokens 5987 ~reset-tokens 130ms"))
                    .extracting(Reading::limit, Reading::remaining, Reading::resetNanos)
                    .containsExactly(tuple(6_000L, 5_987L, 130 * MS));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "120, 119, 500, PT0.5S",
        "120000, 119986, 7, PT0.007S",
        "120000, 0, 43000, PT43S",
        "50, 49, 1, PT1S",
        "50, 49, 45, PT45S",
        "50, 0, 60, PT60S",
        "250, 249, 0, PT0S"
    })
    void worksOutWhetherAzureMeansSecondsOrMilliseconds(long limit, long remaining, long reset, Duration meant) {
        Reading reading = read(
                        "azure",
                        "~limit-tokens %d ~remaining-tokens %d ~reset-tokens %d ~renewalperiod-tokens 60 ~key gpt-5"
                                .formatted(limit, remaining, reset))
                .get(0);

        assertThat(reading.resetNanos()).isEqualTo(meant.toNanos());
        assertThat(reading.windowNanos()).isEqualTo(60 * SECOND);
    }

    @Test
    void keepsARemainderThatComesWithNoLimit() {
        assertThat(read("azure", "~remaining-tokens 119984"))
                .containsExactly(new Reading("tokens", Meter.TOKENS, UNKNOWN, 119_984, UNKNOWN, UNKNOWN, 0, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1", "9223372036854767616", "99999999999999999999999", "NaN", "1e6", "1,000", "1.x"})
    void sentinelsAndAbsurdValuesAreUnknown(String value) {
        assertThat(read("azure", "~limit-tokens %s ~remaining-tokens %s ~reset-tokens 0".formatted(value, value)))
                .isEmpty();
        assertThat(read("azure", "~limit-tokens 100 ~remaining-tokens " + value))
                .extracting(Reading::limit, Reading::remaining)
                .containsExactly(tuple(100L, UNKNOWN));
    }

    @Test
    void aLimitOfZeroSaysNothing() {
        assertThat(read("openai", "~limit-tokens 0 ~remaining-tokens 0")).isEmpty();
    }

    @Test
    void dropsAnthropicsCombinedTokensWhenBothPartsAreThere() {
        assertThat(read("anthropic", """
                ^input-tokens-limit 2000000 ^input-tokens-remaining 0 ^input-tokens-reset 2026-01-27T22:26:47Z
                ^output-tokens-limit 400000 ^output-tokens-remaining 400000 ^output-tokens-reset 2026-01-27T22:25:43Z
                ^tokens-limit 2400000 ^tokens-remaining 400000 ^tokens-reset 2026-01-27T22:25:47Z
                ^requests-limit 4000 ^requests-remaining 3999 ^requests-reset 2026-01-27T23:25:45.500+01:00"""))
                .containsExactly(
                        new Reading("requests", Meter.REQUESTS, 4_000, 3_999, 1_500 * MS, UNKNOWN, 0, SECOND),
                        new Reading(
                                "input-tokens", Meter.INPUT_TOKENS, 2_000_000, 0, 63 * SECOND, UNKNOWN, 500, SECOND),
                        new Reading("output-tokens", Meter.OUTPUT_TOKENS, 400_000, 400_000, 0, UNKNOWN, 500, SECOND));
    }

    @Test
    void readsAnthropicsOldFormAndItsOpenAiRoute() {
        assertThat(read("anthropic", "^tokens-limit 50000 ^tokens-remaining 49000"))
                .extracting(Reading::meter, Reading::remaining)
                .containsExactly(tuple(Meter.TOKENS, 49_000L));
        assertThat(read("anthropic", "~requests 4000 ~remaining-requests 3999 ~tokens 2400000"))
                .extracting(Reading::budget, Reading::limit)
                .containsExactly(tuple("requests", 4_000L), tuple("tokens", 2_400_000L));
    }

    @Test
    void groqCountsRequestsByTheDay() {
        assertThat(read("groq", "~limit-requests 14400 ~reset-requests 17.399999999s ~limit-tokens 30000"))
                .extracting(Reading::windowNanos)
                .containsExactly(Duration.ofDays(1).toNanos(), UNKNOWN);
    }

    @Test
    void takesTheWindowFromTheHeadersName() {
        assertThat(read("mistral", """
                ~limit-req-10-second 60 ~remaining-req-10-second 53 ~limit-req-minute 100 ~tokens-query-cost 110
                ~limit-tokens-minute 2000000 ~limit-tokens-month 10000000000 ~limit-audio-seconds-minute 2000"""))
                .extracting(Reading::budget, Reading::limit, reading -> reading.windowNanos() / SECOND)
                .containsExactly(
                        tuple("requests-10s", 60L, 10L),
                        tuple("requests-minute", 100L, 60L),
                        tuple("tokens-minute", 2_000_000L, 60L),
                        tuple("tokens-month", 10_000_000_000L, 2_592_000L));
        assertThat(read("cerebras", """
                ~remaining-requests-hour 119998 ~remaining-requests-day 2879998 ~reset-requests-day 33011.38
                ~remaining-tokens-minute 9223372036854767616"""))
                .extracting(Reading::budget, Reading::resetNanos)
                .containsExactly(tuple("requests-hour", UNKNOWN), tuple("requests-day", 33_011_380 * MS));
    }

    @Test
    void togetherCountsByTheSecondAndMayHaveMoreLeftThanItsLimit() {
        assertThat(read("together", "x-ratelimit false ~limit 10 ~remaining 19 ~reset 2 ~limit-tokens 3000"))
                .containsExactlyInAnyOrder(
                        new Reading("requests", Meter.REQUESTS, 10, 19, 2 * SECOND, SECOND, 0, SECOND),
                        new Reading("tokens", Meter.TOKENS, 3_000, UNKNOWN, UNKNOWN, SECOND, 0, 0));
    }

    @Test
    void readsFireworksThreeTokenLimits() {
        assertThat(read("fireworks", """
                ~limit-tokens-prompt 21600000 ~limit-tokens-cache-adjusted-prompt 5400000
                ~limit-tokens-generated 216000"""))
                .extracting(Reading::meter, Reading::limit)
                .containsExactly(
                        tuple(Meter.INPUT_TOKENS, 21_600_000L),
                        tuple(Meter.INPUT_TOKENS, 5_400_000L),
                        tuple(Meter.OUTPUT_TOKENS, 216_000L));
    }

    @Test
    void readsAResetGivenAsAnEpochTime() {
        for (long epoch : new long[] {NOW + 30_000, NOW / 1_000 + 30}) {
            assertThat(read("openrouter", "~limit 50 ~remaining 0 ~reset " + epoch))
                    .extracting(Reading::resetNanos)
                    .containsExactly(30 * SECOND);
        }
    }

    @Test
    void picksOutItsHeadersInAnyLetterCase() {
        assertThat(List.of("X-RateLimit-Limit-Tokens", "Anthropic-Ratelimit-Requests-Reset", "Retry-After-Ms"))
                .allMatch(RateLimitHeaders::isRelevant);
        assertThat(List.of("", "x-rate", "x-request-id", "anthropic-organization-id"))
                .noneMatch(RateLimitHeaders::isRelevant);
    }

    @Test
    void anyValuesGiveReadingsWithinBounds() {
        Random random = new Random(4);
        List<HeaderFamily> families = List.of(HeaderFamily.values());
        List<String> pieces =
                List.of("0", "1", "60", "999999", ".", "-", "s", "ms", "h", "2026-01-27T", "22:25:44", "Z");
        for (int i = 0; i < 5_000; i++) {
            Map<String, String> headers = new HashMap<>();
            for (int count = 0; count < 6; count++) {
                HeaderFamily family = families.get(random.nextInt(families.size()));
                for (String field : List.of("limit", "remaining", "reset", "renewalperiod")) {
                    StringBuilder value = new StringBuilder();
                    random.ints(random.nextInt(5), 0, pieces.size()).forEach(at -> value.append(pieces.get(at)));
                    headers.put(family.header(field), value.toString());
                }
            }
            ProviderProfile profile = Profiles.all().get(i % Profiles.all().size());
            List<Reading> readings = RateLimitHeaders.read(profile, headers, NOW);

            assertThat(readings.stream().map(Reading::budget)).as("%s", headers).doesNotHaveDuplicates();
            assertThat(readings).as("%s", headers).allMatch(RateLimitHeadersTest::isSane);
        }
    }

    private static boolean isSane(Reading reading) {
        return (reading.limit() > 0 || (reading.limit() == UNKNOWN && reading.remaining() >= 0))
                && reading.remaining() >= UNKNOWN
                && reading.resetNanos() >= UNKNOWN
                && reading.resetNanos() <= ResetTime.LONGEST_NANOS
                && (reading.windowNanos() > 0 || reading.windowNanos() == UNKNOWN);
    }

    /** Takes names and values in turn; ~ and ^ stand for the two prefixes. */
    private static List<Reading> read(String provider, String pairs) {
        String[] words = pairs.replace("~", "x-ratelimit-")
                .replace("^", "anthropic-ratelimit-")
                .split("\\s+", -1);
        Map<String, String> headers = new HashMap<>();
        for (int at = 0; at < words.length; at += 2) {
            headers.put(words[at], words[at + 1]);
        }
        return RateLimitHeaders.read(Profiles.named(provider).orElseThrow(), headers, NOW);
    }
}
