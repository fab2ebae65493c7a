package io.headgate.server.config;

import io.headgate.core.config.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers, sizes and durations. Each reader gives its fallback for a setting that is missing or wrong. */
final class Quantities {
    private static final Duration LONGEST = Duration.ofDays(1);
    private static final Pattern NUMBER =
            Pattern.compile("\\+?((0|[1-9][\\d_]{0,24})(\\.\\d{0,20})?|\\.\\d{1,20})([eE][-+]?\\d{1,2})?");

    /** Two hundred to some people, and two hundred thousand to others. */
    private static final Pattern POINT_AS_SEPARATOR = Pattern.compile("[1-9]\\d{0,2}\\.\\d{3}");

    private static final Pattern SIZE = Pattern.compile("([\\d_.]+) ?(?:([kmg])i?)?b?");

    private Quantities() {}

    static int integer(Setting setting, int fallback, int min, int max) {
        return (int) count(setting, fallback, min, max);
    }

    static long count(Setting setting, long fallback, long min, long max) {
        String text = setting.text();
        if (text == null) {
            return fallback;
        }
        BigDecimal number = number(text);
        if (number == null
                || number.stripTrailingZeros().scale() > 0
                || POINT_AS_SEPARATOR.matcher(text).matches()) {
            setting.expected("a whole number, written like 200000 or 200_000");
        } else if (number.doubleValue() < (double) min || number.doubleValue() > (double) max) {
            setting.expected("a number from " + min + " to " + max + " (or leave the key out)");
        } else {
            return number.longValue();
        }
        return fallback;
    }

    static double decimal(Setting setting, double fallback, double min, double max) {
        String text = setting.text();
        if (text == null) {
            return fallback;
        }
        BigDecimal number = number(text);
        if (number == null || number.doubleValue() < min || number.doubleValue() > max) {
            setting.expected("a number from " + plain(min) + " to " + plain(max) + ", written like 0.5");
            return fallback;
        }
        return number.doubleValue();
    }

    static double weight(Setting setting) {
        return decimal(setting, 1, 0.001, 1_000_000);
    }

    /** Every unit is a power of 1024, however it is spelled. */
    static long bytes(Setting setting, long fallback, int maxGigabytes) {
        String text = setting.text();
        if (text == null) {
            return fallback;
        }
        Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
        BigDecimal number = size.matches() ? number(size.group(1)) : null;
        if (number != null) {
            int power = size.group(2) == null ? 0 : "kmg".indexOf(size.group(2)) + 1;
            long bytes = (long) Math.scalb(number.doubleValue(), 10 * power);
            if (bytes >= 1024 && bytes <= (long) maxGigabytes << 30) {
                return bytes;
            }
        }
        setting.expected("a size from 1KB to " + maxGigabytes + "GB, such as 64MB");
        return fallback;
    }

    static Duration duration(Setting setting, Duration fallback) {
        return duration(setting, fallback, 0);
    }

    static Duration positiveDuration(Setting setting, Duration fallback) {
        return duration(setting, fallback, 1);
    }

    private static Duration duration(Setting setting, Duration fallback, int minMillis) {
        String text = setting.text();
        if (text == null) {
            return fallback;
        }
        String compact = text.toLowerCase(Locale.ROOT).replaceAll("(?<=\\d) (?=\\D)|(?<=[a-z]) ", "");
        Duration duration = Duration.ofNanos(compact.equals("0") ? 0 : Durations.parseNanos(compact));
        if (duration.isNegative()) {
            setting.expected("a duration with its unit, such as 500ms, 10s or 4m");
        } else if (duration.toMillis() < minMillis || duration.compareTo(LONGEST) > 0) {
            setting.expected("a duration from " + minMillis + "ms to 24h");
        } else {
            return duration;
        }
        return fallback;
    }

    private static @Nullable BigDecimal number(String text) {
        return NUMBER.matcher(text).matches() ? new BigDecimal(text.replace("_", "")) : null;
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
}
