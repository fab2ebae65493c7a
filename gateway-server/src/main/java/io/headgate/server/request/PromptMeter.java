package io.headgate.server.request;

import static io.headgate.server.wire.TextSize.BYTES_PER_TOKEN;

import io.headgate.core.provider.Api;
import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Walks the prompt fields of any dialect. It sizes text by its bytes and media by what providers charge for it, and
 * passes on the references that it meets. The result is an estimate; reported usage settles it.
 */
final class PromptMeter {
    /** Providers cache no prompt that is shorter. */
    private static final int CACHEABLE_TOKENS = 1024;

    private static final int OPENING_HASHED_BYTES = 2048;

    private final Api api;
    private final References references;
    private long textBytes;
    private long countedTokens;
    private long toolBytes;
    private boolean lowDetail;
    private boolean compressedAudio;
    private boolean hasAssistantTurn;
    private int promptStart;
    private @Nullable Span opening;

    PromptMeter(Api api, References references) {
        this.api = api;
        this.references = references;
    }

    void readPrompt(Skimmer json) throws RefusedException {
        promptStart = json.offset();
        long unclaimedPayloadBytes = readValue(Word.NONE, json);
        textBytes += unclaimedPayloadBytes;
    }

    void readTools(Skimmer json) throws RefusedException {
        int start = json.offset();
        if (api == Api.RESPONSES) {
            references.readStoredIds(json);
        } else {
            json.skipValue();
        }
        toolBytes += json.offset() + 1 - start;
    }

    /** Returns the bytes of URLs and base64 in the value that no part inside it has claimed as its media. */
    private long readValue(Word key, Skimmer json) throws RefusedException {
        if (json.mark() == '"') {
            return readString(key, json);
        }
        if (json.mark() == '[') {
            return readArray(key, json);
        }
        // A tool call's input is the model's own JSON, in which no key means anything to the gateway.
        if (json.mark() == '{' && key != Word.INPUT) {
            return readObject(key == Word.NONE, json);
        }
        textBytes += json.skipValue();
        return 0;
    }

    private long readArray(Word key, Skimmer json) throws RefusedException {
        int start = json.offset() + 1;
        long payloadBytes = 0;
        boolean mayBeTokenIds = key == Word.NONE;
        for (json.enter(); json.nextElement(); mayBeTokenIds = false) {
            payloadBytes += readValue(key, json);
        }
        if (mayBeTokenIds) {
            countedTokens += TokenIds.count(json.body(), start, json.offset());
        }
        return payloadBytes;
    }

    private long readString(Word key, Skimmer json) throws RefusedException {
        switch (key) {
            case URL, IMAGE_URL, DATA, FILE_DATA, RESULT -> {
                return json.textBytes();
            }
            case FILE_ID -> references.add(StateRef.Kind.ITEM, json.text());
            case ENCRYPTED_CONTENT -> readEncrypted(json);
            case DETAIL -> lowDetail = json.word() == Word.LOW;
            case FORMAT -> compressedAudio = json.word() != Word.WAV;
            case MEDIA_TYPE, STATUS, CALL_ID, TOOL_CALL_ID, TOOL_USE_ID, SIGNATURE -> json.skipValue();
            default -> textBytes += json.textBytes();
        }
        return 0;
    }

    /** Outside the Responses API it is a search result, which the model reads as text. */
    private void readEncrypted(Skimmer json) throws RefusedException {
        if (references.includeItems()) {
            references.add(StateRef.Kind.ITEM, json.text());
        } else {
            textBytes += json.textBytes();
        }
    }

    private long readObject(boolean isItem, Skimmer json) throws RefusedException {
        Word type = Word.NONE;
        Word role = Word.NONE;
        int idStart = 0;
        int idEnd = 0;
        long payloadBytes = 0;
        json.enter();
        for (Word name = json.nextField(); name != null; name = json.nextField()) {
            boolean isString = json.mark() == '"';
            if (isString && name == Word.TYPE) {
                type = json.word();
            } else if (isString && name == Word.ROLE) {
                role = readRole(json);
            } else if (isString && name == Word.ID) {
                idStart = json.offset() + 1;
                json.skipValue();
                idEnd = json.offset();
            } else {
                payloadBytes += readValue(name, json);
            }
        }
        if (role != Word.NONE) {
            noteTurn(role, json);
        }
        if (isItem && references.isStoredItem(type, role)) {
            references.add(StateRef.Kind.ITEM, json.textOf(idStart, idEnd));
        }
        return type == Word.NONE ? payloadBytes : claim(type, payloadBytes);
    }

    /** After the first two turns it no longer matters which role a turn has. */
    private Word readRole(Skimmer json) {
        if (opening == null || !hasAssistantTurn) {
            return json.word();
        }
        json.skipValue();
        return Word.OTHER;
    }

    private void noteTurn(Word role, Skimmer json) {
        countedTokens++;
        hasAssistantTurn |= role == Word.ASSISTANT;
        if (opening == null && role == Word.USER) {
            opening = new Span(promptStart, json.offset());
        }
    }

    private long claim(Word type, long payloadBytes) {
        switch (type) {
            case IMAGE_URL, INPUT_IMAGE, IMAGE, COMPUTER_SCREENSHOT, IMAGE_GENERATION_CALL -> {
                countedTokens += MediaCost.image(api.dialect(), lowDetail);
                lowDetail = false;
            }
            case INPUT_AUDIO, AUDIO_URL -> countedTokens += MediaCost.audio(payloadBytes, compressedAudio);
            case FILE, INPUT_FILE, DOCUMENT, VIDEO_URL -> countedTokens += MediaCost.document(payloadBytes);
            case TEXT -> textBytes += payloadBytes;
            default -> {
                return payloadBytes;
            }
        }
        return 0;
    }

    long tokens() {
        return (textBytes + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN + countedTokens + toolTokens();
    }

    long toolTokens() {
        return toolBytes / BYTES_PER_TOKEN;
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
