package io.headgate.server.provider;

import static io.headgate.core.provider.Reading.UNKNOWN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.provider.ErrorBody;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Failure.Kind;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Profiles;
import io.headgate.core.provider.ProviderErrors;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs from a body's bytes to its kind, so it covers {@link ErrorBodies} and {@link ProviderErrors} together. */
class ProviderErrorsTest {
    private static final long NOW = Instant.parse("2027-01-02T10:00:00Z").toEpochMilli();

    private static final long PROMPT_TOKENS = 200_000;

    @ParameterizedTest
    @CsvFileSource(resources = "errors.txt", delimiter = '|', quoteCharacter = '~')
    void classesEachError(String provider, int status, Kind kind, Duration hint, Meter meter, String body) {
        assertThat(classify(provider, status, Map.of(), body == null ? "" : body))
                .isEqualTo(new Failure(kind, hint == null ? UNKNOWN : hint.toNanos(), meter));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            534 | 1                             | PT0.534S
            0   | 1                             | PT1S
                | 1.5                           | PT1.5S
                | Sat, 02 Jan 2027 10:00:03 GMT | PT3S
                | Sat, 02 Jan 2027 09:00:00 GMT | PT0.05S
                | 0                             | PT0.05S
                | 86400                         | PT5M
            -5  | soon GMT                      |
            """)
    void takesTheMostExactHintWithinItsFloorAndCeiling(String millis, String retryAfter, Duration hint) {
        Map<String, String> headers = new HashMap<>(Map.of("retry-after", retryAfter));
        if (millis != null) {
            headers.put("retry-after-ms", millis);
        }

        assertThat(classify("openai", 429, headers, "").retryAfterNanos())
                .isEqualTo(hint == null ? UNKNOWN : hint.toNanos());
    }

    @Test
    void aHintOnA200CountsOnlyForAThrottle() {
        Map<String, String> hint = Map.of("retry-after", "59");

        assertThat(classify("anthropic", 200, hint, "{\"error\":{\"type\":\"overloaded_error\"}}")
                        .retryAfterNanos())
                .isEqualTo(UNKNOWN);
        assertThat(classify("azure", 200, hint, "{\"error\":{\"type\":\"too_many_requests\"}}")
                        .retryAfterNanos())
                .isEqualTo(Duration.ofSeconds(59).toNanos());
    }

    @Test
    void aLimitOfNoRequestsMeansThatTheModelIsNotInThePlan() {
        assertThat(classify("mistral", 429, Map.of("x-ratelimit-limit-req-minute", "0"), "{}")
                        .kind())
                .isEqualTo(Kind.MODEL_OUT_OF_QUOTA);
    }

    @Test
    void openRoutersPaymentErrorIsOnlyAWaitWhenItSaysHowLong() {
        Map<String, String> hint = Map.of("retry-after", "2");

        assertThat(classify("openrouter", 402, hint, "{}").kind()).isEqualTo(Kind.RATE_LIMITED);
        assertThat(classify("deepseek", 402, hint, "{}").kind()).isEqualTo(Kind.OUT_OF_QUOTA);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"error":{"message":"no","details":[{"message":"inner"}]}}
            [{"error":{"message":"no"}}]
            {"error":"no"}
            {"object":"error","message":"no"}
            {"detail":"no"}
            {"type":"response.failed","response":{"metadata":{"message":"x"},"error":{"message":"no"}}}
            {"error":{"message":"no","type":"cut sho
            no
            """)
    void findsTheMessageInAnyEnvelope(String body) {
        assertThat(ErrorBodies.parse(body.getBytes(UTF_8)).message()).isEqualTo("no");
    }

    @Test
    void damagedBodiesAreStillClassedAndBounded() {
        Random random = new Random(5);
        byte[] whole = ("[{\"error\":{\"code\":429,\"details\":[{\"retryDelay\":\"48s\"}],\"message\":\"Limit 30000,"
                        + " Requested 821. Please try again in 1.5s." + "x".repeat(3_000) + "\"}}]")
                .getBytes(UTF_8);
        for (int i = 0; i < 2_000; i++) {
            byte[] damaged = whole.clone();
            random.ints(3, 0, 110).forEach(at -> damaged[at] = (byte) random.nextInt(256));
            ErrorBody body = ErrorBodies.parse(damaged);

            assertThat(body.message()).hasSizeLessThanOrEqualTo(2_000);
            assertThat(ProviderErrors.classify(Profiles.OPENAI, 429, Map.of(), body, 0, NOW)
                            .retryAfterNanos())
                    .isBetween(UNKNOWN, Duration.ofMinutes(5).toNanos());
        }
    }

    private static Failure classify(String provider, int status, Map<String, String> headers, String body) {
        return ProviderErrors.classify(
                Profiles.named(provider).orElseThrow(),
                status,
                headers,
                ErrorBodies.parse(body.getBytes(UTF_8)),
                PROMPT_TOKENS,
                NOW);
    }
}
