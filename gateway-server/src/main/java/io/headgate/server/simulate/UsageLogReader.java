package io.headgate.server.simulate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.admin.traffic.CallJson;
import io.headgate.core.call.CallSize;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.RateLimitHeaders;
import io.headgate.server.wire.Json;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.Work;
import io.headgate.sim.trace.Recording;
import io.headgate.sim.trace.TraceException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the gateway's usage log: its calls, the limits in the providers' headers, and the providers' speed. */
final class UsageLogReader {

    private final Recording recording;
    private final Map<String, ChannelConfig> channels = new HashMap<>();
    private final RecordedLimits limits = new RecordedLimits();
    private final LatencyFit latency = new LatencyFit();
    private long unreadable;
    private long neverQueued;
    private long dropped;

    UsageLogReader(Policy policy, Recording recording) {
        this.recording = recording;
        policy.channels().forEach(channel -> channels.put(channel.name(), channel));
    }

    void read(Path file, BufferedReader text) throws IOException, TraceException {
        long number = 0;
        for (String line; (line = text.readLine()) != null; ) {
            number++;
            try {
                String json = line.replace("\ufeff", "");
                JsonNode entry = Json.tree(json.getBytes(UTF_8));
                if (entry.isMissingNode()) {
                    unreadable += json.isBlank() ? 0 : 1;
                } else if (!entry.has("event")) {
                    add(entry);
                } else if (entry.path("event").asString("").equals("dropped")) {
                    dropped += count(entry, "/records", 0);
                }
            } catch (IllegalArgumentException | DateTimeException e) {
                throw new TraceException(file, number, String.valueOf(e.getMessage()));
            }
        }
    }

    RecordedLimits limits() {
        return limits;
    }

    Latency latency() {
        return latency.result();
    }

    List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (unreadable > 0) {
            notes.add("Lines left out because they are not JSON: " + unreadable + ".");
        }
        if (neverQueued > 0) {
            notes.add("Calls left out because they were invalid or drew on no budget: " + neverQueued + ".");
        }
        if (dropped > 0) {
            notes.add("Calls missing because the gateway could not write them to its log: " + dropped + ".");
        }
        return notes;
    }

    private void add(JsonNode entry) {
        if (entry.path("v").asInt(0) != CallJson.VERSION) {
            throw new IllegalArgumentException(
                    entry.has("v")
                            ? "the line has format version "
                                    + TraceException.quote(entry.path("v").asString("")) + ", and this Headgate reads "
                                    + CallJson.VERSION
                            : "not a line of Headgate's usage log: it has no \"v\"");
        }
        Instant time = time(entry.path("time").asString(""));
        Api api = Arrays.stream(Api.values())
                .filter(known -> known.name().equalsIgnoreCase(entry.path("api").asString("")))
                .findFirst()
                .orElse(null);
        String model = entry.path("model").asString("");
        if (api == null || api.metering() == Api.Metering.NONE || model.isEmpty() || wasNoDemand(entry)) {
            neverQueued++;
            return;
        }
        JsonNode attempt = entry.path("attempts").path(entry.path("attempts").size() - 1);
        ChannelConfig channel = channels.get(attempt.path("channel").asString(""));
        if (channel != null) {
            noteLimits(channel, attempt.path("model").asString(""), entry.path("rate_limit_headers"), time);
        }
        boolean served = entry.path("outcome").asString("").equals("served");
        long output = served ? count(entry, "/usage/output_tokens", 0) : latency.meanOutputTokens();
        if (served && api.metering() == Api.Metering.GENERATION) {
            latency.add(output, attempt.path("duration_ms").asLong(0));
        }
        Work work = new Work(
                chargedPrompt(entry, api, channel),
                count(entry, "/estimate/output_cap", CallSize.NO_CAP),
                api.metering() == Api.Metering.GENERATION ? output : 0,
                entry.path("stream").asBoolean(false));
        recording.add(
                time, entry.path("client").asString(""), entry.path("class").asString(""), api, model, work);
    }

    private static Instant time(String text) {
        try {
            return Instant.parse(text);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "time " + TraceException.quote(text) + " is not written like 2027-01-31T18:17:03.979Z", e);
        }
    }

    /** Turned down for what it asked and not for lack of capacity, or answered from memory as a repeat. */
    private static boolean wasNoDemand(JsonNode entry) {
        int status = entry.path("status").asInt(0);
        return switch (entry.path("outcome").asString("")) {
            case "refused" -> status < 500 && status != 429;
            case "failed" -> status == 400 || status == 404 || status == 422;
            case "served" -> entry.path("attempts").isEmpty();
            default -> false;
        };
    }

    /** The prompt, less the parts that its provider does not count. */
    private static long chargedPrompt(JsonNode entry, Api api, @Nullable ChannelConfig channel) {
        long reported = count(entry, "/usage/input_tokens", 0);
        long tokens = reported > 0 ? reported : count(entry, "/estimate/prompt_tokens", 0);
        if (channel != null) {
            ChargeRule rule = channel.profile().charge();
            tokens -= rule.chargesCacheReads() ? 0 : count(entry, "/usage/cached_tokens", 0);
            tokens -= rule.chargesTools() || api != Api.CHAT ? 0 : count(entry, "/estimate/tool_tokens", 0);
        }
        return Math.max(0, tokens);
    }

    private static long count(JsonNode entry, String pointer, long whenAbsent) {
        JsonNode value = entry.at(pointer);
        if (value.isMissingNode()) {
            return whenAbsent;
        }
        if (!value.isIntegralNumber() || value.asLong(0) < 0) {
            throw new IllegalArgumentException(pointer.substring(1).replace('/', '.') + " is not a count: "
                    + TraceException.quote(value.asString("")));
        }
        return Math.min(value.asLong(0), Integer.MAX_VALUE);
    }

    private void noteLimits(ChannelConfig channel, String model, JsonNode recorded, Instant time) {
        Map<String, String> headers = new HashMap<>();
        recorded.properties()
                .forEach(
                        header -> headers.put(header.getKey(), header.getValue().asString("")));
        limits.add(
                Pool.of(channel, model), time, RateLimitHeaders.read(channel.profile(), headers, time.toEpochMilli()));
    }
}
