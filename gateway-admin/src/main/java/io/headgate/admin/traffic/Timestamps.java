package io.headgate.admin.traffic;

import java.time.Instant;

/** Writes times as RFC 3339 in UTC, to the millisecond, formatting each second only once. Not thread-safe. */
public final class Timestamps {
    private long second = Long.MIN_VALUE;
    private char[] text = {};

    public String format(long epochMillis) {
        if (epochMillis / 1000 != second) {
            second = epochMillis / 1000;
            text = Instant.ofEpochSecond(second)
                    .toString()
                    .replace("Z", ".000Z")
                    .toCharArray();
        }
        int millis = (int) (epochMillis % 1000);
        text[text.length - 4] = (char) ('0' + millis / 100);
        text[text.length - 3] = (char) ('0' + millis / 10 % 10);
        text[text.length - 2] = (char) ('0' + millis % 10);
        return new String(text);
    }
}
