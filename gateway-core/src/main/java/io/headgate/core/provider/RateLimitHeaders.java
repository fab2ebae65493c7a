package io.headgate.core.provider;

import static io.headgate.core.provider.Reading.UNKNOWN;

import io.headgate.core.config.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns a response's rate-limit headers into {@link Reading}s. The names do not clash between providers, so every
 * profile reads all of them, and a relay in front of a provider needs no profile of its own.
 */
public final class RateLimitHeaders {
    /** Cerebras says "unlimited" with a count near 2^63. The largest real limit seen is a hundredth of this. */
    private static final long LARGEST_COUNT = 1_000_000_000_000L;

    private static final Map<String, Slot> SLOTS = slots();

    private enum Field {
        LIMIT,
        REMAINING,
        RESET,
        WINDOW
    }

    private record Slot(HeaderFamily family, Field field) {}

    /** One family's headers as they were sent; a missing one is empty. */
    private static final class Values {
        String limit = "";
        String remaining = "";
        String reset = "";
        String window = "";

        void set(Field field, String value) {
            switch (field) {
                case LIMIT -> limit = value;
                case REMAINING -> remaining = value;
                case RESET -> reset = value;
                case WINDOW -> window = value;
            }
        }
    }

    private RateLimitHeaders() {}

    /** Whether a header, in any letter case, is about rate limits or says when to retry. */
    public static boolean isRelevant(CharSequence name) {
        return startsWith(name, "x-ratelimit")
                || startsWith(name, "anthropic-ratelimit-")
                || startsWith(name, "retry-after");
    }

    /**
     * One reading for each budget whose limit or remainder is known; no two name the same budget.
     *
     * @param nowEpochMillis what a reset given as a point in time is measured from
     */
    public static List<Reading> read(
            ProviderProfile profile, Map<String, String> lowerCaseHeaders, long nowEpochMillis) {
        Map<HeaderFamily, Values> families = new EnumMap<>(HeaderFamily.class);
        lowerCaseHeaders.forEach((name, value) -> {
            Slot slot = SLOTS.get(name);
            if (slot != null) {
                families.computeIfAbsent(slot.family, family -> new Values()).set(slot.field, value.strip());
            }
        });
        if (families.containsKey(HeaderFamily.ANTHROPIC_INPUT) && families.containsKey(HeaderFamily.ANTHROPIC_OUTPUT)) {
            // It is their sum, which looks healthy while one of the two is empty.
            families.remove(HeaderFamily.ANTHROPIC_TOKENS);
        }
        List<Reading> readings = new ArrayList<>(families.size());
        for (HeaderFamily family : families.keySet()) {
            Values values = families.get(family);
            Reading reading = values == null ? null : reading(profile, family, values, nowEpochMillis);
            if (reading != null && !describes(readings, family.budget)) {
                readings.add(reading);
            }
        }
        return readings;
    }

    private static @Nullable Reading reading(
            ProviderProfile profile, HeaderFamily family, Values values, long nowEpochMillis) {
        long limit = count(values.limit);
        long remaining = count(values.remaining);
        // A limit of 0 on a reply that was served is a placeholder, and so is the remainder beside it.
        if (limit == 0 || (limit == UNKNOWN && remaining == UNKNOWN)) {
            return null;
        }
        long windowNanos = windowNanos(profile, family, values.window);
        ResetTime reset = ResetTime.parse(values.reset, limit, remaining, windowNanos, nowEpochMillis);
        return new Reading(
                family.budget,
                family.meter,
                limit,
                remaining,
                reset.nanos(),
                windowNanos,
                family.rounding(),
                reset.roundingNanos());
    }

    private static long windowNanos(ProviderProfile profile, HeaderFamily family, String seconds) {
        long stated = Durations.parseNanos(seconds, TimeUnit.SECONDS.toNanos(1));
        if (stated > 0 && stated <= ResetTime.LONGEST_NANOS) {
            return stated;
        }
        Duration documented = profile.windows().get(family.budget);
        return documented == null ? family.windowNanos : documented.toNanos();
    }

    /** A count, without its fraction if it has one. */
    private static long count(String text) {
        long count = 0;
        int at = 0;
        for (; at < text.length() && text.charAt(at) != '.'; at++) {
            int digit = text.charAt(at) - '0';
            count = count * 10 + digit;
            if (digit < 0 || digit > 9 || count > LARGEST_COUNT) {
                return UNKNOWN;
            }
        }
        for (int inFraction = at + 1; inFraction < text.length(); inFraction++) {
            if (text.charAt(inFraction) < '0' || text.charAt(inFraction) > '9') {
                return UNKNOWN;
            }
        }
        return at == 0 ? UNKNOWN : count;
    }

    private static boolean describes(List<Reading> readings, String budget) {
        for (Reading reading : readings) {
            if (reading.budget().equals(budget)) {
                return true;
            }
        }
        return false;
    }

    private static boolean startsWith(CharSequence name, String lowerCasePrefix) {
        if (name.length() < lowerCasePrefix.length()) {
            return false;
        }
        for (int at = 0; at < lowerCasePrefix.length(); at++) {
            if ((name.charAt(at) | 0x20) != lowerCasePrefix.charAt(at)) {
                return false;
            }
        }
        return true;
    }

    private static Map<String, Slot> slots() {
        Map<String, Slot> slots = new HashMap<>();
        for (HeaderFamily family : HeaderFamily.values()) {
            slots.put(family.header("limit"), new Slot(family, Field.LIMIT));
            slots.put(family.header("remaining"), new Slot(family, Field.REMAINING));
            slots.put(family.header("reset"), new Slot(family, Field.RESET));
            slots.put(family.header("renewalperiod"), new Slot(family, Field.WINDOW));
        }
        // Anthropic's OpenAI-compatible route leaves out the word "limit".
        slots.put("x-ratelimit-requests", new Slot(HeaderFamily.REQUESTS, Field.LIMIT));
        slots.put("x-ratelimit-tokens", new Slot(HeaderFamily.TOKENS, Field.LIMIT));
        return slots;
    }
}
