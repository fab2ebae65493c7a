package io.headgate.server.request;

import static io.headgate.server.wire.TextSize.BYTES_PER_TOKEN;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonToken;
import io.headgate.core.provider.Api;
import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Walks the prompt fields of any dialect. It sizes text by its bytes and media by what providers charge for it, and
 * notes references to provider-held state. The result is an estimate; reported usage settles it.
 */
final class PromptMeter {
    /** Providers cache no prompt that is shorter. */
    private static final int CACHEABLE_TOKENS = 1024;

    private static final int OPENING_HASHED_BYTES = 2048;
    private static final int MAX_REFERENCES = 4096;

    private final Api api;
    private final List<StateRef> references = new ArrayList<>();
    private long textBytes;
    private long countedTokens;
    private long toolBytes;
    private boolean lowDetail;
    private boolean compressedAudio;
    private boolean hasAssistantTurn;
    private int promptStart;
    private @Nullable Span opening;

    PromptMeter(Api api) {
        this.api = api;
    }

    void readPrompt(JsonCursor json) throws IOException, RefusedException {
        promptStart = json.offset();
        long unclaimedPayloadBytes = readValue("", json);
        textBytes += unclaimedPayloadBytes;
    }

    void readTools(JsonCursor json) throws IOException, RefusedException {
        if (api != Api.RESPONSES || json.token() != JsonToken.START_ARRAY || json.isAtLeftOut()) {
            toolBytes += json.takeSpan().length();
            return;
        }
        int start = json.offset();
        readToolValue("", json);
        toolBytes += json.offset() - start;
    }

    /** A provider's own tools can name its vector stores and files. */
    private void readToolValue(String key, JsonCursor json) throws IOException, RefusedException {
        JsonToken token = json.token();
        if (token == JsonToken.VALUE_STRING && (key.equals("vector_store_ids") || key.equals("file_ids"))) {
            refer(StateRef.Kind.ITEM, json.text());
        }
        if (key.equals("parameters") || (token != JsonToken.START_ARRAY && token != JsonToken.START_OBJECT)) {
            json.skipValue();
            return;
        }
        json.advance();
        while (json.token() != JsonToken.END_ARRAY && json.token() != JsonToken.END_OBJECT) {
            readToolValue(requireNonNullElse(json.enterField(), key), json);
        }
        json.advance();
    }

    /** Reads an id, given as a string or as an object's {@code id}. */
    void readReference(StateRef.Kind kind, JsonCursor json) throws IOException, RefusedException {
        if (json.token() != JsonToken.START_OBJECT) {
            if (json.token() == JsonToken.VALUE_STRING) {
                refer(kind, json.text());
            }
            json.skipValue();
            return;
        }
        json.advance();
        for (String name = json.enterField(); name != null; name = json.enterField()) {
            if (name.equals("id")) {
                readReference(kind, json);
            } else {
                json.skipValue();
            }
        }
        json.advance();
    }

    /** Returns the bytes of URLs and base64 in the value that no part inside it has claimed as its media. */
    private long readValue(String key, JsonCursor json) throws IOException, RefusedException {
        JsonToken token = json.token();
        if (token == JsonToken.VALUE_STRING) {
            return readString(key, json);
        }
        if (key.isEmpty() && json.isAtLeftOut()) {
            textBytes += json.takeTextBytes();
            return 0;
        }
        if (token == JsonToken.START_OBJECT) {
            if (key.equals("input")) {
                // A tool call's arguments are the model's own JSON, in which no key means anything to the gateway.
                textBytes += json.takeSpan().length();
                return 0;
            }
            return readObject(key.isEmpty(), json);
        }
        long payloadBytes = 0;
        json.advance();
        if (token == JsonToken.START_ARRAY) {
            while (json.token() != JsonToken.END_ARRAY) {
                payloadBytes += readValue(key, json);
            }
            json.advance();
        } else if (token == JsonToken.VALUE_NUMBER_INT && key.isEmpty()) {
            countedTokens++; // A prompt given as token ids.
        }
        return payloadBytes;
    }

    private long readString(String key, JsonCursor json) throws IOException, RefusedException {
        switch (key) {
            case "url", "image_url", "data", "file_data", "result" -> {
                return json.takeTextBytes();
            }
            case "file_id", "encrypted_content" -> refer(StateRef.Kind.ITEM, json.text());
            case "detail" -> lowDetail = json.text().equals("low");
            case "format" -> compressedAudio = !json.text().equals("wav");
            case "media_type", "status", "call_id", "tool_call_id", "tool_use_id", "signature" -> {}
            default -> {
                textBytes += json.takeTextBytes();
                return 0;
            }
        }
        json.advance();
        return 0;
    }

    private long readObject(boolean isItem, JsonCursor json) throws IOException, RefusedException {
        String type = "";
        String role = "";
        String id = "";
        long payloadBytes = 0;
        json.advance();
        for (String name = json.enterField(); name != null; name = json.enterField()) {
            boolean isString = json.token() == JsonToken.VALUE_STRING;
            if (isString && name.equals("type")) {
                type = takeText(json);
            } else if (isString && name.equals("role")) {
                role = takeText(json);
            } else if (isString && name.equals("id")) {
                id = takeText(json);
            } else {
                payloadBytes += readValue(name, json);
            }
        }
        if (!role.isEmpty()) {
            noteTurn(role, json);
        }
        boolean refers = type.isEmpty() ? role.isEmpty() : type.equals("item_reference") || type.equals("reasoning");
        if (refers && isItem && (api == Api.RESPONSES || api == Api.RESPONSES_UTILITY)) {
            refer(StateRef.Kind.ITEM, id);
        }
        json.advance();
        return claim(type, payloadBytes);
    }

    private static String takeText(JsonCursor json) throws IOException {
        String text = json.text();
        json.advance();
        return text;
    }

    private void noteTurn(String role, JsonCursor json) {
        countedTokens++;
        hasAssistantTurn |= role.equals("assistant");
        if (opening == null && role.equals("user")) {
            opening = new Span(promptStart, json.offset());
        }
    }

    private long claim(String type, long payloadBytes) {
        switch (type) {
            case "image_url", "input_image", "image", "computer_screenshot", "image_generation_call" -> {
                countedTokens += MediaCost.image(api.dialect(), lowDetail);
                lowDetail = false;
            }
            case "input_audio", "audio_url" -> countedTokens += MediaCost.audio(payloadBytes, compressedAudio);
            case "file", "input_file", "document", "video_url" -> countedTokens += MediaCost.document(payloadBytes);
            case "text" -> textBytes += payloadBytes;
            default -> {
                return payloadBytes;
            }
        }
        return 0;
    }

    private void refer(StateRef.Kind kind, String id) throws RefusedException {
        if (references.size() == MAX_REFERENCES) {
            throw RefusedException.badRequest("The request refers to more than " + MAX_REFERENCES + " stored items.");
        }
        // The documents to rank are the caller's own data, whatever their keys are called.
        if (!id.isEmpty() && api != Api.RERANK) {
            references.add(new StateRef(kind, id));
        }
    }

    long tokens() {
        return (textBytes + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN + countedTokens + toolTokens();
    }

    long toolTokens() {
        return toolBytes / BYTES_PER_TOKEN;
    }

    List<StateRef> references() {
        return references;
    }

    /** A hash of the turns up to the first user turn, which every later call of a conversation repeats. */
    long openingKey(ByteBuf body) {
        if (opening == null || (tokens() < CACHEABLE_TOKENS && !hasAssistantTurn)) {
            return 0;
        }
        int count = Math.min(opening.length(), OPENING_HASHED_BYTES);
        byte[] ends = Bytes.scratch();
        body.getBytes(opening.start(), ends, 0, count).getBytes(opening.end() - count, ends, count, count);
        CRC32C hash = new CRC32C();
        hash.update(ends, 0, 2 * count);
        return (long) opening.length() << Integer.SIZE | hash.getValue();
    }
}
