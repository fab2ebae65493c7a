package io.headgate.server.reply;

import io.headgate.core.call.Usage;
import io.headgate.core.provider.Api;
import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.Json;
import io.headgate.server.wire.JsonKeys;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Gathers the usage that a reply reports, in any dialect. Later figures replace earlier ones. Not thread-safe. */
public final class UsageTally {
    static final byte[] KEY = Bytes.ascii("\"usage\"");

    private static final byte[] BREAKDOWN = Bytes.ascii("\"usage_breakdown\"");
    private static final long ABSENT = -1;

    /** No call uses this much; a larger figure is garbage, and must not empty a budget. */
    private static final long LARGEST_COUNT = 1_000_000_000;

    private final Api api;
    private long input = ABSENT;
    private long output = ABSENT;
    private long total = ABSENT;
    private long cached;
    private long cacheWrite;
    private long reasoning;
    private boolean isCompaction;
    private Usage compactions = Usage.NONE;

    public UsageTally(Api api) {
        this.api = api;
    }

    /** Reads the last usage object in a piece of JSON, which need not be whole. Returns whether there was one. */
    public boolean readLast(byte[] bytes, int from, int to) {
        int last = -1;
        int beforeLast = -1;
        for (int brace = from; (brace = JsonKeys.nextObject(bytes, brace, to, KEY)) >= 0; ) {
            beforeLast = last;
            last = brace;
        }
        // Groq follows a compound model's total with the usage of each of its parts.
        int parts = beforeLast < 0 ? -1 : JsonKeys.nextObject(bytes, from, to, BREAKDOWN);
        if (parts >= 0 && readLast(bytes, from, parts)) {
            return true;
        }
        // The one before the last is the real one when a tool's own JSON follows with a key of that name.
        return (last >= 0 && readObject(bytes, last, to)) || (beforeLast >= 0 && readObject(bytes, beforeLast, to));
    }

    private boolean readObject(byte[] bytes, int from, int to) {
        try (JsonParser json = Json.parser(bytes, from, to)) {
            json.nextToken();
            return readCounts(json, true);
        } catch (JacksonException _) {
            return false;
        }
    }

    private boolean readCounts(JsonParser json, boolean topLevel) {
        boolean any = false;
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            JsonToken value = json.nextToken();
            if (value == JsonToken.START_OBJECT && topLevel && name.endsWith("_details")) {
                readCounts(json, false);
            } else if (value == JsonToken.START_ARRAY && topLevel && name.equals("iterations")) {
                readIterations(json);
            } else if (value == JsonToken.VALUE_STRING && name.equals("type")) {
                isCompaction = json.getString().equals("compaction");
            } else if (value.isNumeric()) {
                double count = json.getDoubleValue();
                any |= count >= 0 && count <= LARGEST_COUNT && set(name, (long) count);
            } else {
                json.skipChildren();
            }
        }
        return any;
    }

    /** Anthropic charges for compacting a conversation, but leaves that out of the counts at the top. */
    private void readIterations(JsonParser json) {
        compactions = Usage.NONE;
        while (json.nextToken() != JsonToken.END_ARRAY) {
            UsageTally step = new UsageTally(api);
            if (json.hasToken(JsonToken.START_OBJECT) && step.readCounts(json, false) && step.isCompaction) {
                compactions = compactions.plus(step.usage(0, 0, true));
            }
            json.skipChildren();
        }
    }

    public boolean reportsOutput() {
        return output > 0;
    }

    private boolean set(String name, long count) {
        switch (name) {
            // Some servers repeat the input as 0 in a stream's last report.
            case "prompt_tokens", "input_tokens" -> input = count == 0 ? Math.max(input, 0) : count;
            case "completion_tokens", "output_tokens" -> output = count;
            case "total_tokens" -> total = count;
            case "cached_tokens", "cache_read_input_tokens", "prompt_cache_hit_tokens" ->
                cached = Math.max(cached, count);
            case "cache_write_tokens", "cache_creation_input_tokens" -> cacheWrite = Math.max(cacheWrite, count);
            case "reasoning_tokens", "thinking_tokens" -> reasoning = count;
            default -> {
                return false;
            }
        }
        return true;
    }

    /**
     * The reported usage, with estimates standing in for what is missing.
     *
     * @param whole false when the reply broke off, so that any output count so far is stale
     */
    public Usage usage(long estimatedInput, long estimatedOutput, boolean whole) {
        if (api.metering() == Api.Metering.NONE) {
            return Usage.NONE; // A stored response repeats the usage of the call that made it.
        }
        long reportedInput = input == ABSENT && output == ABSENT ? total : input;
        long allInput = reportedInput == ABSENT ? estimatedInput : reportedInput;
        if (api == Api.MESSAGES) {
            allInput += cached + cacheWrite;
        }
        // Gemini and xAI leave reasoning out of the output but not out of the total.
        long allOutput = total != ABSENT && reportedInput != ABSENT ? Math.max(output, total - allInput) : output;
        boolean generates = api.metering() == Api.Metering.GENERATION;
        boolean guessOutput = generates && (allOutput < 0 || !whole);
        return new Usage(
                        allInput,
                        Math.min(cached, allInput),
                        Math.min(cacheWrite, allInput),
                        Math.max(allOutput, guessOutput ? estimatedOutput : 0),
                        reasoning,
                        reportedInput == ABSENT || guessOutput)
                .plus(compactions);
    }
}
