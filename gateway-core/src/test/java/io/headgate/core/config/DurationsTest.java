package io.headgate.core.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "0s, PT0S, PT1S",
        "2ms, PT0.002S, PT0.001S",
        "8.64s, PT8.64S, PT0.01S",
        "17.399999999s, PT17.399999999S, PT0.001S",
        "6m0s, PT6M, PT1S",
        "114h18m0s, PT114H18M, PT1S",
        "1.5m, PT1M30S, PT0.1S",
        "1d, PT24H, PT1S"
    })
    void readsGoDurationsAndHowExactTheyAre(String text, Duration value, Duration resolution) {
        assertThat(Durations.parseNanos(text)).isEqualTo(value.toNanos());
        assertThat(Durations.resolutionNanos(text)).isEqualTo(resolution.toNanos());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "5", "s", ".s", "-1s", "1.2.3s", "1x", "1 s", "1s2", "99999999999999999999999h"})
    void refusesWhatIsNotADuration(String text) {
        assertThat(Durations.parseNanos(text)).isEqualTo(Durations.INVALID);
    }

    @Test
    void agreesWithTheJdkOnRandomDurations() {
        Random random = new Random(1);
        for (int i = 0; i < 5_000; i++) {
            String text = random.nextInt(9_000) + "h" + random.nextInt(60) + "m" + random.nextInt(60) + "."
                    + random.nextInt(1_000_000_000) + "s";
            assertThat(Durations.parseNanos(text))
                    .as(text)
                    .isEqualTo(Duration.parse("PT" + text).toNanos());
        }
    }

    @Test
    void neverOverflowsOnRandomText() {
        Random random = new Random(2);
        String alphabet = "0199999999..dhmsn-";
        for (int i = 0; i < 20_000; i++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(30), 0, alphabet.length()).forEach(at -> text.append(alphabet.charAt(at)));
            assertThat(Durations.parseNanos(text.toString()))
                    .as("%s", text)
                    .isBetween(Durations.INVALID, Duration.ofDays(3_650).toNanos());
        }
    }
}
