package io.headgate.core.config;

/** Reads durations as Go writes them, which providers' headers and channels.yaml both do: 174ms, 8.64s, 1h2m3s. */
public final class Durations {
    public static final long INVALID = -1;

    private static final long MILLISECOND = 1_000_000;
    private static final long SECOND = 1_000 * MILLISECOND;
    private static final long DAY = 86_400 * SECOND;

    /** Leaves room to add any result to a monotonic clock. */
    private static final long LONGEST = 3_650 * DAY;

    private Durations() {}

    /** Nanoseconds, or {@link #INVALID} for a negative, unitless or malformed text, or one above ten years. */
    public static long parseNanos(String text) {
        long total = 0;
        int at = 0;
        do {
            int unitStart = at;
            while (unitStart < text.length() && isNumeric(text.charAt(unitStart))) {
                unitStart++;
            }
            int end = unitStart;
            while (end < text.length() && !isNumeric(text.charAt(end))) {
                end++;
            }
            long part = scale(text, at, unitStart, unitNanos(text, unitStart, end));
            total += part;
            if (part == INVALID || total > LONGEST) {
                return INVALID;
            }
            at = end;
        } while (at < text.length());
        return total;
    }

    /** Nanoseconds for a bare decimal number of units, such as a Retry-After of 1.5, or {@link #INVALID}. */
    public static long parseNanos(String number, long unitNanos) {
        return scale(number, 0, number.length(), unitNanos);
    }

    /** As {@link #parseNanos(String)}, but a bare number is seconds. */
    public static long parseNanosOrSeconds(String text) {
        return Math.max(parseNanos(text), parseNanos(text, SECOND));
    }

    /** What the last digit of a valid duration or number of seconds stands for, from a millisecond to a second. */
    public static long resolutionNanos(String text) {
        if (text.endsWith("ms")) {
            return MILLISECOND;
        }
        long resolution = SECOND;
        int point = text.lastIndexOf('.');
        for (int at = point + 1; point >= 0 && at < text.length() && isNumeric(text.charAt(at)); at++) {
            resolution /= 10;
        }
        return Math.max(resolution, MILLISECOND);
    }

    private static long scale(String text, int start, int end, long unitNanos) {
        if (start == end || unitNanos == INVALID || (end - start == 1 && text.charAt(start) == '.')) {
            return INVALID;
        }
        long nanos = 0;
        long place = unitNanos;
        boolean fraction = false;
        for (int at = start; at < end; at++) {
            int digit = text.charAt(at) - '0';
            if (text.charAt(at) == '.' && !fraction) {
                fraction = true;
            } else if (digit < 0 || digit > 9 || nanos > LONGEST) {
                return INVALID;
            } else if (fraction) {
                place /= 10;
                nanos += digit * place;
            } else {
                nanos = nanos * 10 + digit * unitNanos;
            }
        }
        return nanos > LONGEST ? INVALID : nanos;
    }

    private static long unitNanos(String text, int start, int end) {
        if (end - start == 1) {
            return switch (text.charAt(start)) {
                case 's' -> SECOND;
                case 'm' -> 60 * SECOND;
                case 'h' -> 3_600 * SECOND;
                case 'd' -> DAY;
                default -> INVALID;
            };
        }
        if (end - start != 2 || text.charAt(start + 1) != 's') {
            return INVALID;
        }
        return switch (text.charAt(start)) {
            case 'm' -> MILLISECOND;
            case 'u', 'µ' -> 1_000;
            case 'n' -> 1;
            default -> INVALID;
        };
    }

    private static boolean isNumeric(char c) {
        return (c >= '0' && c <= '9') || c == '.';
    }
}
