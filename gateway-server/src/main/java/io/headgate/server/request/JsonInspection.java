package io.headgate.server.request;

import io.headgate.core.call.CallSize;
import io.headgate.core.provider.Api;
import io.headgate.server.wire.Json;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/** Reads the top-level fields of a JSON request in one pass. */
final class JsonInspection implements Inspection {
    /** Far above any model's output, and far enough below 2^63 to multiply safely. */
    private static final long LARGEST_COUNT = 1_000_000_000;

    /** Anthropic refuses a smaller budget. */
    private static final long LEAST_THINKING_TOKENS = 1024;

    /** {@code tokens} is -1 for anything but a count; some servers read a string or -1 as a large one. */
    private record Cap(Span span, long tokens, boolean isNull) {}

    private final Api api;
    private final int bodyBytes;
    private final References references;
    private final PromptMeter prompt;
    private final List<Cap> caps = new ArrayList<>(1);
    private final List<String> fieldsRead = new ArrayList<>(4);
    private int firstFieldOffset;
    private boolean hasFields;
    private String model = "";
    private @Nullable Span modelSpan;
    private boolean streamed;
    private long choices = 1;
    private @Nullable String cacheKey;
    private long thinkingTokens;
    private @Nullable Span thinkingSpan;
    private boolean asksForUsage;
    private @Nullable Span usageSpan;
    private String usageText = "";

    private JsonInspection(Api api, int bodyBytes) {
        this.api = api;
        this.bodyBytes = bodyBytes;
        references = new References(api);
        prompt = new PromptMeter(api, references);
    }

    static JsonInspection of(Api api, ByteBuf body) throws RefusedException {
        JsonInspection inspection = new JsonInspection(api, body.readableBytes());
        try (JsonCursor json = new JsonCursor(body)) {
            try {
                inspection.readObject(json);
            } catch (StreamConstraintsException e) {
                throw RefusedException.badRequest("The request body nests deeper than " + Json.MAX_DEPTH
                        + " levels, or holds an absurdly long name or number.");
            } catch (JacksonException e) {
                String cause = e instanceof UnexpectedEndOfInputException ? "it ends too soon" : e.getOriginalMessage();
                throw RefusedException.badRequest(
                        "The request body is not valid JSON near byte " + json.position() + ": " + cause);
            }
        }
        return inspection;
    }

    private void readObject(JsonCursor json) throws RefusedException {
        json.advance();
        if (json.token() != JsonToken.START_OBJECT) {
            throw RefusedException.badRequest("The request body must be a JSON object.");
        }
        firstFieldOffset = json.offset() + 1;
        json.advance();
        for (String name = json.enterField(); name != null; name = json.enterField()) {
            hasFields = true;
            readField(name, json);
        }
        json.advance();
        if (json.token() != null) {
            throw RefusedException.badRequest("The request body has more after its JSON object.");
        }
    }

    private void readField(String name, JsonCursor json) throws RefusedException {
        switch (name) {
            case "messages", "input", "prompt", "system", "instructions", "suffix", "query", "documents" -> {
                json.skim(prompt::readPrompt);
                return;
            }
            case "tools", "functions" -> {
                json.skim(prompt::readTools);
                return;
            }
            case "images", "mask" -> {
                json.skim(references::readStoredIds);
                return;
            }
            case "model" -> readModel(json);
            case "stream" -> {
                streamed = json.token() == JsonToken.VALUE_TRUE;
                json.skim(json.token() == JsonToken.VALUE_STRING ? this::readQuotedStream : Skimmer::skipValue);
            }
            case "stream_options" -> readStreamOptions(json);
            case "max_tokens", "max_completion_tokens", "max_output_tokens" -> {
                long tokens = count(json);
                boolean isNull = json.token() == JsonToken.VALUE_NULL;
                Span span = json.takeSpan();
                if (isCapField(name)) {
                    caps.add(new Cap(span, tokens, isNull));
                }
            }
            case "n", "best_of" -> {
                choices = Math.max(choices, count(json));
                json.skim(json.token() == JsonToken.VALUE_STRING ? this::readQuotedChoices : Skimmer::skipValue);
            }
            case "thinking" -> readThinking(json);
            case "prompt_cache_key" -> {
                json.skim(json.token() == JsonToken.VALUE_STRING ? key -> cacheKey = key.text() : Skimmer::skipValue);
            }
            case "previous_response_id" -> json.skim(id -> references.readId(StateRef.Kind.RESPONSE, id));
            case "conversation" -> json.skim(id -> references.readId(StateRef.Kind.CONVERSATION, id));
            default -> {
                Inspection.checkLetterCase(name);
                json.skipValue();
                return;
            }
        }
        if (fieldsRead.contains(name)) {
            throw Inspection.repeated(name);
        }
        fieldsRead.add(name);
    }

    /** A server ignores another API's field, so it caps nothing. */
    private boolean isCapField(String name) {
        return api == Api.RESPONSES
                ? name.equals("max_output_tokens")
                : name.equals("max_tokens") || (api == Api.CHAT && name.equals("max_completion_tokens"));
    }

    private void readModel(JsonCursor json) throws RefusedException {
        if (json.token() != JsonToken.VALUE_STRING && json.token() != JsonToken.VALUE_NULL) {
            throw RefusedException.badRequest("'model' must be a string.");
        }
        modelSpan = json.takeSpan(name -> model = Inspection.checkedModel(name.text()));
    }

    /** Servers written in Python read "true" as true. */
    private void readQuotedStream(Skimmer json) {
        streamed = json.text().equalsIgnoreCase("true");
    }

    /** They also read "8" as 8. */
    private void readQuotedChoices(Skimmer json) throws RefusedException {
        String text = json.text();
        if (!text.matches("\\d{1,9}")) {
            throw RefusedException.badRequest("'n' and 'best_of' must be numbers.");
        }
        choices = Math.max(choices, Long.parseLong(text));
    }

    private void readThinking(JsonCursor json) throws RefusedException {
        if (json.token() != JsonToken.START_OBJECT) {
            json.skipValue();
            return;
        }
        for (json.advance(); json.seekField("budget_tokens"); ) {
            thinkingTokens = count(json);
            thinkingSpan = json.takeSpan();
        }
    }

    /** Notes the edit that would turn on include_usage. */
    private void readStreamOptions(JsonCursor json) throws RefusedException {
        if (json.token() != JsonToken.START_OBJECT) {
            usageSpan = json.takeSpan();
            usageText = "{\"include_usage\":true}";
            return;
        }
        usageSpan = Span.at(json.offset() + 1);
        json.advance();
        usageText = json.token() == JsonToken.END_OBJECT ? "\"include_usage\":true" : "\"include_usage\":true,";
        while (json.seekField("include_usage")) {
            asksForUsage = json.token() == JsonToken.VALUE_TRUE;
            usageSpan = json.takeSpan();
            usageText = "true";
        }
    }

    /** The current value as a count, or -1 when it is none. The provider judges whether it is valid. */
    private static long count(JsonCursor json) {
        JsonToken token = json.token();
        return token != null && token.isNumeric() && json.number() >= 0
                ? (long) Math.min(json.number(), (double) LARGEST_COUNT)
                : -1;
    }

    @Override
    public String model() {
        return model;
    }

    @Override
    public boolean streamed() {
        return streamed;
    }

    @Override
    public boolean asksForUsage() {
        return asksForUsage;
    }

    @Override
    public List<StateRef> references() {
        return references.all();
    }

    @Override
    public long conversationKey(ByteBuf body) {
        return cacheKey != null ? cacheKey.hashCode() : prompt.openingKey(body);
    }

    @Override
    public CallSize size(long outputCap) {
        long cap = CallSize.NO_CAP;
        for (Cap each : caps) {
            boolean replaced = CallSize.isCapped(api, outputCap) && !each.isNull() && exceeds(each, outputCap);
            cap = Math.max(cap, replaced ? outputCap : each.tokens());
        }
        cap = CallSize.capAsSent(api, cap, outputCap);
        return new CallSize(prompt.tokens(), prompt.toolTokens(), cap < 0 ? cap : cap * choices, bodyBytes);
    }

    /** Some servers read 0 as no cap, but a legacy completion of 0 tokens only scores its prompt. */
    private boolean exceeds(Cap cap, long outputCap) {
        return cap.tokens() < (api == Api.COMPLETIONS ? 0 : 1) || cap.tokens() > outputCap;
    }

    @Override
    public ByteBuf rewrite(ByteBuf body, Rewrite rewrite) {
        Splice splice = new Splice();
        List<String> added = new ArrayList<>();
        if (!rewrite.model().equals(model)) {
            String name = Json.quoted(rewrite.model());
            if (modelSpan != null) {
                splice.replace(modelSpan, name);
            } else {
                added.add("\"model\":" + name);
            }
        }
        if (CallSize.isCapped(api, rewrite.outputCap())) {
            lowerCaps(rewrite, splice, added);
        }
        if (rewrite.askForUsage()) {
            if (usageSpan != null) {
                splice.replace(usageSpan, usageText);
            } else {
                added.add("\"stream_options\":{\"include_usage\":true}");
            }
        }
        if (!added.isEmpty()) {
            String fields = String.join(",", added) + (hasFields ? "," : "");
            splice.replace(Span.at(firstFieldOffset), fields);
        }
        return splice.applyTo(body);
    }

    private void lowerCaps(Rewrite rewrite, Splice splice, List<String> added) {
        String limit = Long.toString(rewrite.outputCap());
        boolean anySet = caps.stream().anyMatch(cap -> !cap.isNull());
        for (Cap cap : caps) {
            if (cap.isNull() ? !anySet : exceeds(cap, rewrite.outputCap())) {
                splice.replace(cap.span(), limit);
            }
        }
        // Anthropic refuses a budget that leaves the answer no room.
        if (thinkingSpan != null && thinkingTokens >= rewrite.outputCap()) {
            splice.replace(thinkingSpan, Long.toString(Math.max(LEAST_THINKING_TOKENS, rewrite.outputCap() / 2)));
        }
        if (caps.isEmpty() && !rewrite.capField().isEmpty()) {
            added.add('"' + rewrite.capField() + "\":" + rewrite.outputCap());
        }
    }
}
