package io.headgate.core.call;

import java.util.Locale;

/** How an enum's constant is spelled in headers, metrics, logs and reports. */
public final class Label {
    private Label() {}

    /** Makes a new string, so a caller on a call's path keeps the result. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
