package io.headgate.server.reply;

import com.fasterxml.jackson.databind.JsonNode;
import io.headgate.core.provider.Api;
import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.Json;

/** Chat and legacy completion streams: unnamed chunks, then {@code [DONE]}. */
final class ChatStreamReader extends StreamReader {
    private static final byte[] DONE = Bytes.ascii("[DONE]");
    private static final byte[] ERROR_FIRST = Bytes.ascii("{\"error\"");
    private static final byte[] DELTA = Bytes.ascii("\"delta\"");
    private static final byte[] NO_FIELDS = Bytes.ascii("{}");
    private static final byte[] NO_TEXT = Bytes.ascii("{\"content\":\"\"}");
    private static final int MAX_KEPT_CHUNK_BYTES = 4 << 10;

    private boolean finished;
    private byte[] lastChunk = new byte[0];
    private int lastChunkBytes;

    ChatStreamReader(Api api) {
        super(api);
    }

    @Override
    Kind readData(byte[] bytes, int start, int data, int end) {
        if (Bytes.startsWith(bytes, data, end, DONE)) {
            return Kind.END;
        }
        if (!sawDelta() || Bytes.startsWith(bytes, data, end, ERROR_FIRST)) {
            return parse(bytes, start, end);
        }
        boolean empty = false;
        for (int brace = data + 1; (brace = Bytes.indexOf(bytes, brace, end, '{')) >= 0; brace++) {
            int keyEnd = JsonKeys.keyEnd(bytes, data, brace);
            if (JsonKeys.isKey(bytes, data, keyEnd, DELTA)) {
                empty = Bytes.startsWith(bytes, brace, end, NO_FIELDS) || Bytes.startsWith(bytes, brace, end, NO_TEXT);
            } else if (JsonKeys.isKey(bytes, data, keyEnd, JsonKeys.USAGE)
                    || JsonKeys.isKey(bytes, data, keyEnd, JsonKeys.ERROR)) {
                return parse(bytes, start, end);
            }
        }
        keepAsLast(bytes, start, end);
        if (empty) {
            return Kind.FILLER;
        }
        countDelta(end - start);
        return Kind.CONTENT;
    }

    private Kind parse(byte[] bytes, int start, int end) {
        byte[] data = EventFields.data(bytes, start, end);
        JsonNode chunk = Json.tree(data);
        if (chunk.hasNonNull("error") || chunk.path("object").asText("").equals("error")) {
            return Kind.ERROR;
        }
        boolean hasUsage = tally.readLast(data, 0, data.length);
        JsonNode choices = chunk.path("choices");
        if (choices.isEmpty()) {
            if (hasUsage) {
                return Kind.USAGE_ONLY;
            }
            return choices.isArray() || data.length == 0 ? Kind.FILLER : Kind.CONTENT;
        }
        finished |= finishes(chunk);
        int textLength = 0;
        for (JsonNode choice : choices) {
            textLength += textLength(choice.path("delta")) + textLength(choice.path("text"));
        }
        if (textLength <= 0) {
            return Kind.FILLER;
        }
        if (sawDelta()) {
            countDelta(end - start);
        } else {
            countFirstDelta(end - start, textLength);
        }
        return Kind.CONTENT;
    }

    /** A copy is far cheaper than looking for a finish reason in every chunk. */
    private void keepAsLast(byte[] bytes, int start, int end) {
        lastChunkBytes = Math.min(end - start, MAX_KEPT_CHUNK_BYTES);
        if (lastChunkBytes > lastChunk.length) {
            lastChunk = new byte[lastChunkBytes + lastChunkBytes / 4];
        }
        System.arraycopy(bytes, start, lastChunk, 0, lastChunkBytes);
    }

    private static boolean finishes(JsonNode chunk) {
        for (JsonNode choice : chunk.path("choices")) {
            if (!choice.path("finish_reason").asText("").isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Some compatible servers never send {@code [DONE]}; a finish reason shows that their answer is whole. */
    @Override
    public boolean wholeAtCleanEnd() {
        return ended() || finished || finishes(Json.tree(EventFields.data(lastChunk, 0, lastChunkBytes)));
    }
}
