package io.headgate.core.provider;

import static io.headgate.core.provider.Meter.INPUT_TOKENS;
import static io.headgate.core.provider.Meter.OUTPUT_TOKENS;

import java.time.Duration;

/** The headers that together describe one budget. Axes with no {@link Meter}, such as images, are left out. */
enum HeaderFamily {
    REQUESTS("requests", Meter.REQUESTS, "x-ratelimit-%-requests"),
    TOKENS("tokens", Meter.TOKENS, "x-ratelimit-%-tokens"),
    PROJECT_REQUESTS("project-requests", Meter.REQUESTS, "x-ratelimit-%-project-requests"),
    PROJECT_TOKENS("project-tokens", Meter.TOKENS, "x-ratelimit-%-project-tokens"),

    /** Together and OpenRouter name no meter. */
    UNNAMED("requests", Meter.REQUESTS, "x-ratelimit-%"),

    ANTHROPIC_REQUESTS("requests", Meter.REQUESTS, "anthropic-ratelimit-requests-%"),
    ANTHROPIC_TOKENS("tokens", Meter.TOKENS, "anthropic-ratelimit-tokens-%"),
    ANTHROPIC_INPUT("input-tokens", INPUT_TOKENS, "anthropic-ratelimit-input-tokens-%"),
    ANTHROPIC_OUTPUT("output-tokens", OUTPUT_TOKENS, "anthropic-ratelimit-output-tokens-%"),

    // Fireworks
    PROMPT("prompt-tokens", INPUT_TOKENS, "x-ratelimit-%-tokens-prompt"),
    UNCACHED_PROMPT("uncached-tokens", INPUT_TOKENS, "x-ratelimit-%-tokens-cache-adjusted-prompt"),
    GENERATED("generated-tokens", OUTPUT_TOKENS, "x-ratelimit-%-tokens-generated"),

    // Mistral and Cerebras put the window in the name.
    REQ_10_SECOND("requests-10s", Meter.REQUESTS, "x-ratelimit-%-req-10-second", Duration.ofSeconds(10)),
    REQ_MINUTE("requests-minute", Meter.REQUESTS, "x-ratelimit-%-req-minute", Duration.ofMinutes(1)),
    REQUESTS_MINUTE("requests-minute", Meter.REQUESTS, "x-ratelimit-%-requests-minute", Duration.ofMinutes(1)),
    REQUESTS_HOUR("requests-hour", Meter.REQUESTS, "x-ratelimit-%-requests-hour", Duration.ofHours(1)),
    REQUESTS_DAY("requests-day", Meter.REQUESTS, "x-ratelimit-%-requests-day", Duration.ofDays(1)),
    TOKENS_MINUTE("tokens-minute", Meter.TOKENS, "x-ratelimit-%-tokens-minute", Duration.ofMinutes(1)),
    TOKENS_HOUR("tokens-hour", Meter.TOKENS, "x-ratelimit-%-tokens-hour", Duration.ofHours(1)),
    TOKENS_DAY("tokens-day", Meter.TOKENS, "x-ratelimit-%-tokens-day", Duration.ofDays(1)),
    TOKENS_MONTH("tokens-month", Meter.TOKENS, "x-ratelimit-%-tokens-month", Duration.ofDays(30));

    final String budget;
    final Meter meter;
    final long windowNanos;
    private final String pattern;

    HeaderFamily(String budget, Meter meter, String pattern) {
        this(budget, meter, pattern, Duration.ofNanos(Reading.UNKNOWN));
    }

    HeaderFamily(String budget, Meter meter, String pattern, Duration window) {
        this.budget = budget;
        this.meter = meter;
        this.pattern = pattern;
        this.windowNanos = window.toNanos();
    }

    /** The name of the header for a field such as "limit". */
    String header(String field) {
        return pattern.replace("%", field);
    }

    /** Anthropic rounds the tokens that remain to the nearest thousand. */
    long rounding() {
        return this == ANTHROPIC_TOKENS || this == ANTHROPIC_INPUT || this == ANTHROPIC_OUTPUT ? 500 : 0;
    }
}
