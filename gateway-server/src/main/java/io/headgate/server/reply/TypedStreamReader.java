package io.headgate.server.reply;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headgate.core.provider.Api;
import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.Json;

/** Streams whose events have a type, given as the event's name and again in its data. */
abstract sealed class TypedStreamReader extends StreamReader permits MessagesStreamReader, ResponsesStreamReader {
    private final byte[] deltaSuffix;

    TypedStreamReader(Api api, String deltaSuffix) {
        super(api);
        this.deltaSuffix = Bytes.ascii(deltaSuffix);
    }

    @Override
    final Kind readData(byte[] bytes, int start, int data, int end) {
        int name = EventFields.nameOffset(bytes, start, data);
        byte[] type = name >= 0 ? bytes : typeInData(EventFields.data(bytes, start, end));
        int typeStart = Math.max(name, 0);
        int typeEnd = name >= 0 ? EventFields.lineEnd(bytes, name, data) : type.length;
        if (!Bytes.endsWith(type, typeStart, typeEnd, deltaSuffix)) {
            String text = new String(type, typeStart, typeEnd - typeStart, UTF_8);
            return text.equals("error") ? Kind.ERROR : readTyped(text, EventFields.data(bytes, start, end));
        }
        if (!sawDelta()) {
            return readFirstDelta(EventFields.data(bytes, start, end), end - start);
        }
        countDelta(end - start);
        return Kind.CONTENT;
    }

    private Kind readFirstDelta(byte[] json, int eventBytes) {
        // The text is the delta itself, or the one field of it beside its type.
        JsonNode delta = Json.tree(json).path("delta");
        int textLength =
                delta.asText("").length() - delta.path("type").asText("").length();
        for (JsonNode field : delta) {
            textLength += field.asText("").length();
        }
        if (textLength <= 0) {
            return Kind.FILLER;
        }
        countFirstDelta(eventBytes, textLength);
        return Kind.CONTENT;
    }

    private static byte[] typeInData(byte[] json) {
        JsonNode event = Json.tree(json);
        return event.path("type")
                .asText(event.hasNonNull("error") ? "error" : "")
                .getBytes(UTF_8);
    }

    /** Reads an event that is neither a delta nor an error. */
    abstract Kind readTyped(String type, byte[] json);
}
