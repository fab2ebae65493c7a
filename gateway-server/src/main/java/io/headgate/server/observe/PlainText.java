package io.headgate.server.observe;

import java.util.regex.Pattern;

/** Makes text safe to show on a terminal or in a line of a log. */
public final class PlainText {
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}&&[^\\t]]");

    private PlainText() {}

    /** Replaces line breaks, escape codes and direction marks. */
    public static String of(String text) {
        return UNPRINTABLE.matcher(text).replaceAll("?");
    }
}
