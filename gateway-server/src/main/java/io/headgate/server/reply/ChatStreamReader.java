package io.headgate.server.reply;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headgate.core.provider.Api;
import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.Json;
import io.headgate.server.wire.JsonKeys;
import tools.jackson.databind.JsonNode;

/** Chat and legacy completion streams: unnamed chunks, then {@code [DONE]}. */
final class ChatStreamReader extends StreamReader {
    private static final byte[] DONE = Bytes.ascii("[DONE]");
    private static final byte[] CHOICES = Bytes.ascii("\"choices\"");
    private static final int MAX_KEPT_CHUNK_BYTES = 4 << 10;

    private final boolean legacy;
    private byte[] lastChunk = new byte[0];
    private int lastChunkBytes;

    ChatStreamReader(Api api) {
        super(api);
        legacy = api == Api.COMPLETIONS;
    }

    @Override
    Kind readData(byte[] bytes, int start, int data, int end) {
        if (Bytes.startsWith(bytes, data, end, DONE)) {
            return Kind.END;
        }
        boolean hasChoice = false;
        boolean hasUsage = false;
        boolean hasErrorObject = false;
        int text = -1;
        // No byte is searched twice, or deltas within deltas would take quadratic time.
        int searchedTo = data;
        for (int brace = data + 1; (brace = Bytes.indexOf(bytes, brace, end, '{')) >= 0; brace++) {
            int keyEnd = JsonKeys.keyEnd(bytes, data, brace);
            if (legacy ? isFirstChoice(bytes, data, brace) : JsonKeys.isKey(bytes, data, keyEnd, DeltaText.KEY)) {
                hasChoice = true;
                if (text < 0 && brace > searchedTo) {
                    text = DeltaText.inObject(bytes, brace, end);
                    searchedTo = text < 0 ? DeltaText.searchEnd(bytes, brace, end) : text;
                }
            } else if (JsonKeys.isKey(bytes, data, keyEnd, ErrorReports.KEY)) {
                hasErrorObject = true;
            } else {
                hasUsage |= JsonKeys.isKey(bytes, data, keyEnd, UsageTally.KEY);
            }
        }
        if (hasErrorObject && ErrorReports.isIn(Json.tree(EventFields.data(bytes, start, end)))) {
            return Kind.ERROR;
        }
        if (hasUsage) {
            byte[] json = EventFields.data(bytes, start, end);
            hasUsage = tally.readLast(json, 0, json.length);
        }
        if (!hasChoice) {
            return hasUsage && isPlainlyWithoutChoices(bytes, start, end)
                    ? Kind.USAGE_ONLY
                    : readOddChunk(bytes, start, end, hasUsage);
        }
        keepAsLast(bytes, start, end);
        if (text < 0) {
            return Kind.FILLER;
        }
        if (sawDelta()) {
            countDelta(end - start);
        } else {
            countFirstDelta(end - start, DeltaText.length(bytes, text, end));
        }
        return Kind.CONTENT;
    }

    private static boolean isFirstChoice(byte[] bytes, int data, int brace) {
        return bytes[brace - 1] == '[' && JsonKeys.isKey(bytes, data, JsonKeys.keyEnd(bytes, data, brace - 1), CHOICES);
    }

    /** Nearly every stream has one such chunk, and it needs no parser. */
    private static boolean isPlainlyWithoutChoices(byte[] bytes, int start, int end) {
        String chunk = new String(bytes, start, end - start, ISO_8859_1);
        return chunk.contains("\"choices\":[]") && !chunk.contains("error");
    }

    private Kind readOddChunk(byte[] bytes, int start, int end, boolean hasUsage) {
        byte[] data = EventFields.data(bytes, start, end);
        JsonNode chunk = Json.tree(data);
        if (ErrorReports.isIn(chunk) || EventFields.isNamedError(bytes, start, end)) {
            return Kind.ERROR;
        }
        JsonNode choices = chunk.path("choices");
        if (!choices.isEmpty()) {
            keepAsLast(bytes, start, end);
            return Kind.CONTENT;
        }
        if (hasUsage) {
            return Kind.USAGE_ONLY;
        }
        return choices.isArray() || data.length == 0 ? Kind.FILLER : Kind.CONTENT;
    }

    /** A copy is far cheaper than looking for a finish reason in every chunk. */
    private void keepAsLast(byte[] bytes, int start, int end) {
        lastChunkBytes = Math.min(end - start, MAX_KEPT_CHUNK_BYTES);
        if (lastChunkBytes > lastChunk.length) {
            lastChunk = new byte[lastChunkBytes + lastChunkBytes / 4];
        }
        System.arraycopy(bytes, start, lastChunk, 0, lastChunkBytes);
    }

    /** Some compatible servers never send {@code [DONE]}; a finish reason shows that their answer is whole. */
    @Override
    public boolean wholeAtCleanEnd() {
        return ended()
                || Json.tree(EventFields.data(lastChunk, 0, lastChunkBytes))
                        .path("choices")
                        .valueStream()
                        .anyMatch(choice ->
                                !choice.path("finish_reason").asString("").isEmpty());
    }
}
