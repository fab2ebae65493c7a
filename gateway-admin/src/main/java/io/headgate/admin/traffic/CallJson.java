package io.headgate.admin.traffic;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.config.Price;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A call as the usage log and the admin API show it. The usage log is a stored format: add fields freely, but raise
 * {@link #VERSION} to rename or remove one. Not thread-safe.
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

        @SuppressWarnings("ImmutableEnumChecker") // It only caches its own encoding.
        private final SerializedString encoded = new SerializedString(name().toLowerCase(Locale.ROOT));
    }

    private final JsonGenerator json;
    private final Timestamps timestamps = new Timestamps();

    public CallJson(JsonGenerator json) {
        this.json = json;
    }

    public void write(CallRecord call, Map<String, Price> prices) throws IOException {
        start(call.arrivalEpochMillis());
        text(Field.REQUEST_ID, call.requestId());
        text(Field.CLIENT, call.client());
        text(Field.CLASS, call.priorityClass());
        label(Field.API, call.api());
        text(Field.MODEL, call.model());
        text(Field.DEGRADED_TO, call.degradedTo());
        field(Field.STREAM).writeBoolean(call.streamed());
        field(Field.STATUS).writeNumber(call.status());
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
            field(Field.COST).writeNumber(cost);
        }
        attempts(call.attempts());
        rateLimitHeaders(call.rateLimitHeaders());
        text(Field.TRACEPARENT, call.traceparent());
        json.writeEndObject();
    }

    /** Says that {@code records} calls are missing from the log before this point. */
    public void writeGap(long epochMillis, long records) throws IOException {
        start(epochMillis);
        text(Field.EVENT, "dropped");
        field(Field.RECORDS).writeNumber(records);
        json.writeEndObject();
    }

    private void start(long epochMillis) throws IOException {
        json.writeStartObject();
        field(Field.V).writeNumber(VERSION);
        text(Field.TIME, timestamps.format(epochMillis));
    }

    private void estimate(CallSize size, long reservedTokens) throws IOException {
        field(Field.ESTIMATE).writeStartObject();
        field(Field.PROMPT_TOKENS).writeNumber(size.promptTokens());
        unlessZero(Field.TOOL_TOKENS, size.toolTokens());
        if (size.outputCap() != CallSize.NO_CAP) {
            field(Field.OUTPUT_CAP).writeNumber(size.outputCap());
        }
        field(Field.RESERVED_TOKENS).writeNumber(reservedTokens);
        field(Field.BODY_BYTES).writeNumber(size.bodyBytes());
        json.writeEndObject();
    }

    private void usage(Usage usage) throws IOException {
        field(Field.USAGE).writeStartObject();
        field(Field.INPUT_TOKENS).writeNumber(usage.inputTokens());
        unlessZero(Field.CACHED_TOKENS, usage.cachedTokens());
        unlessZero(Field.CACHE_WRITE_TOKENS, usage.cacheWriteTokens());
        field(Field.OUTPUT_TOKENS).writeNumber(usage.outputTokens());
        unlessZero(Field.REASONING_TOKENS, usage.reasoningTokens());
        field(Field.ESTIMATED).writeBoolean(usage.estimated());
        json.writeEndObject();
    }

    private void attempts(List<AttemptRecord> attempts) throws IOException {
        field(Field.ATTEMPTS).writeStartArray();
        for (AttemptRecord attempt : attempts) {
            json.writeStartObject();
            text(Field.CHANNEL, attempt.channel());
            text(Field.MODEL, attempt.providerModel());
            millis(Field.START_MS, attempt.startNanos());
            millis(Field.DURATION_MS, attempt.durationNanos());
            field(Field.STATUS).writeNumber(attempt.status());
            label(Field.FAILURE, attempt.failure());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void rateLimitHeaders(Map<String, String> headers) throws IOException {
        if (headers.isEmpty()) {
            return;
        }
        field(Field.RATE_LIMIT_HEADERS).writeStartObject();
        for (Map.Entry<String, String> header : headers.entrySet()) {
            json.writeStringField(header.getKey(), header.getValue());
        }
        json.writeEndObject();
    }

    private JsonGenerator field(Field field) throws IOException {
        json.writeFieldName(field.encoded);
        return json;
    }

    private void text(Field field, @Nullable String value) throws IOException {
        if (value != null) {
            field(field).writeString(value);
        }
    }

    private void label(Field field, @Nullable Enum<?> value) throws IOException {
        text(field, value == null ? null : Labels.of(value));
    }

    private void millis(Field field, long nanos) throws IOException {
        field(field).writeNumber(NANOSECONDS.toMillis(nanos));
    }

    private void unlessZero(Field field, long value) throws IOException {
        if (value != 0) {
            field(field).writeNumber(value);
        }
    }
}
