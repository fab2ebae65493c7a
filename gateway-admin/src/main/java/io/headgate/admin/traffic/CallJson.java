package io.headgate.admin.traffic;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.Label;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.config.Price;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Calls as lines of JSON, for the usage log and the admin API. The usage log is a stored format: add fields
 * freely, but raise {@link #VERSION} to rename or remove one. Safe from any thread.
 */
public final class CallJson {
    public static final int VERSION = 1;

    /** Names are encoded once, because this runs for every call. */
    private enum Field {
        V,
        TIME,
        REQUEST_ID,
        CLIENT,
        CLASS,
        API,
        MODEL,
        DEGRADED_TO,
        STREAM,
        STATUS,
        OUTCOME,
        REASON,
        CHANNEL,
        WAIT_MS,
        WAIT_CAUSE,
        FIRST_TOKEN_MS,
        DURATION_MS,
        ESTIMATE,
        PROMPT_TOKENS,
        TOOL_TOKENS,
        OUTPUT_CAP,
        RESERVED_TOKENS,
        BODY_BYTES,
        USAGE,
        INPUT_TOKENS,
        CACHED_TOKENS,
        CACHE_WRITE_TOKENS,
        OUTPUT_TOKENS,
        REASONING_TOKENS,
        ESTIMATED,
        COST,
        ATTEMPTS,
        START_MS,
        FAILURE,
        RATE_LIMIT_HEADERS,
        TRACEPARENT,
        EVENT,
        RECORDS;

        @SuppressWarnings("ImmutableEnumChecker") // Nothing writes to the array.
        private final byte[] encoded = ("\"" + Label.of(this) + "\":").getBytes(US_ASCII);
    }

    private static final byte[] TRUE = "true".getBytes(US_ASCII);
    private static final byte[] FALSE = "false".getBytes(US_ASCII);

    private static final FastThreadLocal<CallJson> WRITERS = new FastThreadLocal<>() {
        @Override
        protected CallJson initialValue() {
            return new CallJson();
        }
    };

    private final JsonBuffer json = new JsonBuffer();
    private final Timestamps timestamps = new Timestamps();

    private CallJson() {}

    public static byte[] line(CallRecord call, Map<String, Price> prices) {
        return WRITERS.get().write(call, prices);
    }

    /** Says that {@code records} calls are missing from the log before this point. */
    public static byte[] gapLine(long epochMillis, long records) {
        return WRITERS.get().writeGap(epochMillis, records);
    }

    private byte[] write(CallRecord call, Map<String, Price> prices) {
        start(call.arrivalEpochMillis());
        text(Field.REQUEST_ID, call.requestId());
        text(Field.CLIENT, call.client());
        text(Field.CLASS, call.priorityClass());
        label(Field.API, call.api());
        text(Field.MODEL, call.model());
        text(Field.DEGRADED_TO, call.degradedTo());
        field(Field.STREAM).raw(call.streamed() ? TRUE : FALSE);
        field(Field.STATUS).number(call.status());
        label(Field.OUTCOME, call.ending());
        text(Field.REASON, call.reason());
        AttemptRecord last = Calls.lastAttempt(call);
        text(Field.CHANNEL, last == null ? null : last.channel());
        millis(Field.WAIT_MS, call.waitNanos());
        label(Field.WAIT_CAUSE, call.waitCause() == WaitCause.NONE ? null : call.waitCause());
        if (call.firstTokenNanos() >= 0) {
            millis(Field.FIRST_TOKEN_MS, call.firstTokenNanos());
        }
        millis(Field.DURATION_MS, call.durationNanos());
        estimate(call.size(), call.reservedTokens());
        if (last != null) {
            usage(call.usage());
        }
        Double cost = Calls.cost(call, prices);
        if (cost != null) {
            field(Field.COST).decimal(cost);
        }
        attempts(call.attempts());
        rateLimitHeaders(call.rateLimitHeaders());
        text(Field.TRACEPARENT, call.traceparent());
        return json.raw('}').raw('\n').take();
    }

    private byte[] writeGap(long epochMillis, long records) {
        start(epochMillis);
        text(Field.EVENT, "dropped");
        field(Field.RECORDS).number(records);
        return json.raw('}').raw('\n').take();
    }

    private void start(long epochMillis) {
        json.raw('{');
        field(Field.V).number(VERSION);
        text(Field.TIME, timestamps.format(epochMillis));
    }

    private void estimate(CallSize size, long reservedTokens) {
        field(Field.ESTIMATE).raw('{');
        field(Field.PROMPT_TOKENS).number(size.promptTokens());
        unlessZero(Field.TOOL_TOKENS, size.toolTokens());
        if (size.outputCap() != CallSize.NO_CAP) {
            field(Field.OUTPUT_CAP).number(size.outputCap());
        }
        field(Field.RESERVED_TOKENS).number(reservedTokens);
        field(Field.BODY_BYTES).number(size.bodyBytes());
        json.raw('}');
    }

    private void usage(Usage usage) {
        field(Field.USAGE).raw('{');
        field(Field.INPUT_TOKENS).number(usage.inputTokens());
        unlessZero(Field.CACHED_TOKENS, usage.cachedTokens());
        unlessZero(Field.CACHE_WRITE_TOKENS, usage.cacheWriteTokens());
        field(Field.OUTPUT_TOKENS).number(usage.outputTokens());
        unlessZero(Field.REASONING_TOKENS, usage.reasoningTokens());
        field(Field.ESTIMATED).raw(usage.estimated() ? TRUE : FALSE);
        json.raw('}');
    }

    private void attempts(List<AttemptRecord> attempts) {
        field(Field.ATTEMPTS).raw('[');
        for (AttemptRecord attempt : attempts) {
            json.next().raw('{');
            text(Field.CHANNEL, attempt.channel());
            text(Field.MODEL, attempt.providerModel());
            millis(Field.START_MS, attempt.startNanos());
            millis(Field.DURATION_MS, attempt.durationNanos());
            field(Field.STATUS).number(attempt.status());
            label(Field.FAILURE, attempt.failure());
            json.raw('}');
        }
        json.raw(']');
    }

    private void rateLimitHeaders(Map<String, String> headers) {
        if (headers.isEmpty()) {
            return;
        }
        field(Field.RATE_LIMIT_HEADERS).raw('{');
        for (Map.Entry<String, String> header : headers.entrySet()) {
            json.next().string(header.getKey()).raw(':').string(header.getValue());
        }
        json.raw('}');
    }

    private JsonBuffer field(Field field) {
        return json.next().raw(field.encoded);
    }

    private void text(Field field, @Nullable String value) {
        if (value != null) {
            field(field).string(value);
        }
    }

    private void label(Field field, @Nullable Enum<?> value) {
        text(field, value == null ? null : Labels.of(value));
    }

    private void millis(Field field, long nanos) {
        field(field).number(NANOSECONDS.toMillis(nanos));
    }

    private void unlessZero(Field field, long value) {
        if (value != 0) {
            field(field).number(value);
        }
    }
}
