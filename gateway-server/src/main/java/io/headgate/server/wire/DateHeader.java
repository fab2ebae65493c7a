package io.headgate.server.wire;

import io.netty.handler.codec.DateFormatter;
import java.util.Date;
import org.jspecify.annotations.Nullable;

/** Reads Date headers. The replies of one second all carry the same one, so the last is remembered. Thread-safe. */
public final class DateHeader {
    private record Parsed(String text, @Nullable Date date) {}

    private static volatile Parsed last = new Parsed("", null);

    private DateHeader() {}

    /** Gives {@code otherwise} for a header that is missing or is no date. */
    public static long epochMillis(@Nullable String text, long otherwise) {
        if (text == null) {
            return otherwise;
        }
        Parsed parsed = last;
        if (!parsed.text().equals(text)) {
            parsed = new Parsed(text, DateFormatter.parseHttpDate(text));
            last = parsed;
        }
        return parsed.date() == null ? otherwise : parsed.date().toInstant().toEpochMilli();
    }
}
