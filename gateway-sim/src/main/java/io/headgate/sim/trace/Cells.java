package io.headgate.sim.trace;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values in a trace. Each method throws {@link IllegalArgumentException} with the cause and the fix. */
final class Cells {
    private static final Pattern COUNT =
            Pattern.compile("\\+?(\\d{1,9}|[1-9]\\d{0,2}([,'’\\h]\\d{3}){1,2})([.,]0{1,2})?");
    private static final Pattern SCIENTIFIC = Pattern.compile("\\d(\\.\\d{1,17})?[eE]\\+?0?[0-8]");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,16}(\\.\\d{1,20})?");
    private static final Pattern YEAR_FIRST = Pattern.compile("^(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)[Tt\\h]+");

    private static final DateTimeFormatter DATE_TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("[uuuu-M-d][d.M.uuuu][d MMM uuuu] H:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .appendPattern("[ ][XXX][XX][X]['UTC']")
            .toFormatter(Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);

    /** As seconds this would be the year 5138, and as milliseconds it is 1973. */
    private static final double FIRST_EPOCH_MILLIS = 1e11;

    private static final double FIRST_EPOCH_MICROS = 1e14;

    /** The years 2000 to 2100 as a spreadsheet counts days. */
    private static final double FIRST_SERIAL_DATE = 36_526;

    private static final double LAST_SERIAL_DATE = 73_051;

    private Cells() {}

    static long count(String text) {
        if (SCIENTIFIC.matcher(text).matches()) {
            return Math.round(Double.parseDouble(text));
        }
        Matcher count = COUNT.matcher(text);
        if (!count.matches()) {
            throw new IllegalArgumentException("is not a whole number of tokens; write it as 1234");
        }
        return Long.parseLong(count.group(1).replaceAll("\\D", ""));
    }

    /** A date and time, UTC unless it has an offset, or a number of seconds, milliseconds or microseconds. */
    static Instant time(String text) {
        if (NUMBER.matcher(text).matches()) {
            double value = Double.parseDouble(text);
            return instant(text, value >= FIRST_EPOCH_MICROS ? 6 : value >= FIRST_EPOCH_MILLIS ? 3 : 0);
        }
        try {
            TemporalAccessor time = DATE_TIME.parse(
                    YEAR_FIRST.matcher(text).replaceFirst("$1-$2-$3 ").replace(',', '.'));
            ZoneOffset offset = time.isSupported(ChronoField.OFFSET_SECONDS) ? ZoneOffset.from(time) : ZoneOffset.UTC;
            return LocalDateTime.from(time).toInstant(offset);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "is not a time; write it year first and with seconds, as 2027-01-31 18:17:03.979, or as a number"
                            + " of seconds",
                    e);
        }
    }

    static Instant seconds(String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw new IllegalArgumentException("is not a number of seconds; write it as 12.5");
        }
        return instant(text, 0);
    }

    /** For a trace's first time, which as a count of seconds would be near zero or near the present. */
    static Instant firstTime(String text) {
        double value = NUMBER.matcher(text).matches() ? Double.parseDouble(text) : 0;
        if (value >= FIRST_SERIAL_DATE && value < LAST_SERIAL_DATE) {
            throw new IllegalArgumentException(
                    "may be a spreadsheet's count of days; save it as 2027-01-31 18:17:03.979,"
                            + " or name the column \"seconds\" if that is what it holds");
        }
        return time(text);
    }

    private static Instant instant(String number, int placesToSeconds) {
        BigDecimal seconds = new BigDecimal(number).movePointLeft(placesToSeconds);
        return Instant.ofEpochSecond(
                seconds.longValue(),
                seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue());
    }
}
