package io.headgate.it.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.config.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations agree with a regular expression and exact arithmetic. */
public final class DurationFuzz {
    static final List<String> SEEDS = List.of("1h2m3.5s", "174ms", ".5us9ns", "3650d", "8.64", "99999999999999999999s");

    private static final Pattern PART = Pattern.compile("\\G([0-9]+\\.?[0-9]*|\\.[0-9]+)(ms|us|\u00b5s|ns|s|m|h|d)");
    private static final Map<String, Duration> UNITS = Map.of(
            "ns", Duration.ofNanos(1),
            "us", Duration.ofNanos(1000),
            "\u00b5s", Duration.ofNanos(1000),
            "ms", Duration.ofMillis(1),
            "s", Duration.ofSeconds(1),
            "m", Duration.ofMinutes(1),
            "h", Duration.ofHours(1),
            "d", Duration.ofDays(1));
    private static final BigDecimal LONGEST =
            BigDecimal.valueOf(Duration.ofDays(3650).toNanos());

    /** Each digit of a fraction is rounded down to whole nanoseconds. */
    private static final int LOST_NANOS_A_DIGIT = 10;

    private DurationFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, UTF_8);
        BigDecimal exact = BigDecimal.ZERO;
        int end = 0;
        for (Matcher part = PART.matcher(text); part.find(); end = part.end()) {
            BigDecimal unit = BigDecimal.valueOf(UNITS.get(part.group(2)).toNanos());
            exact = exact.add(new BigDecimal(part.group(1)).multiply(unit));
        }
        long nanos = Durations.parseNanos(text);
        long slack = (long) LOST_NANOS_A_DIGIT * text.length();
        if (end == 0 || end < text.length() || exact.compareTo(LONGEST.add(BigDecimal.valueOf(slack))) > 0) {
            assertThat(nanos).isEqualTo(Durations.INVALID);
        } else if (exact.compareTo(LONGEST) <= 0) {
            assertThat(nanos).isBetween(Math.max(0, exact.longValue() - slack), exact.longValue());
        }
    }
}
