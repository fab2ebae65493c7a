package io.headgate.core.provider;

import static io.headgate.core.provider.Reading.UNKNOWN;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The budget that a throttling error names, such as "on tokens per min (TPM): Limit 30000, Requested 821". */
record NamedLimit(@Nullable Meter meter, long limit, long requested) {
    private static final String COUNT = ":? (\\d{1,3}(?:,\\d{3}){1,3}|\\d{1,12})\\b";
    private static final Pattern LIMIT = Pattern.compile("\\blimit(?: of)?" + COUNT);
    private static final Pattern REQUESTED = Pattern.compile("\\brequested" + COUNT);
    private static final Pattern METER =
            Pattern.compile("(input ?tokens|output ?tokens|tokens|requests) ?per|(token|call) rate limit");

    private static final Pattern ONE_INPUT_QUOTA = Pattern.compile("\\S*InputTokens\\S*");
    private static final Pattern NUMBER = Pattern.compile("^(\\d{1,12})$");

    static NamedLimit in(ErrorBody body, String lowerCaseMessage, long promptTokens) {
        // Gemini gives the limit, but not what the call asked of it.
        if (ONE_INPUT_QUOTA.matcher(body.detail("quotaid")).matches()) {
            return new NamedLimit(Meter.INPUT_TOKENS, count(NUMBER, body.detail("quotavalue")), promptTokens);
        }
        String text = body.detail("quotaid").toLowerCase(Locale.ROOT) + " " + lowerCaseMessage;
        Matcher phrase = METER.matcher(text);
        return new NamedLimit(
                meterIn(phrase.find() ? phrase.group() : body.type()), count(LIMIT, text), count(REQUESTED, text));
    }

    boolean isExceededByOneCall() {
        return limit > 0 && requested > limit;
    }

    private static @Nullable Meter meterIn(String phrase) {
        if (phrase.startsWith("input")) {
            return Meter.INPUT_TOKENS;
        }
        if (phrase.startsWith("output")) {
            return Meter.OUTPUT_TOKENS;
        }
        if (phrase.startsWith("token") || phrase.equals("dynamic_token_limited")) {
            return Meter.TOKENS;
        }
        return phrase.startsWith("requests") || phrase.startsWith("call") || phrase.equals("dynamic_request_limited")
                ? Meter.REQUESTS
                : null;
    }

    private static long count(Pattern pattern, String text) {
        Matcher count = pattern.matcher(text);
        return count.find() ? Long.parseLong(count.group(1).replace(",", "")) : UNKNOWN;
    }
}
