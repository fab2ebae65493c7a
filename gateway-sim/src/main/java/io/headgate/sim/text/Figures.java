package io.headgate.sim.text;

import java.util.Locale;

/** Numbers as reports show them, in any locale. NaN, a figure of no calls, is a dash. */
public final class Figures {
    private Figures() {}

    public static String count(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    public static String percent(double share) {
        return Double.isNaN(share) ? "-" : String.format(Locale.ROOT, "%.1f%%", share * 100);
    }

    public static String seconds(double value) {
        return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, value < 10 ? "%.2f s" : "%.0f s", value);
    }
}
