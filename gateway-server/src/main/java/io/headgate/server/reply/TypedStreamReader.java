package io.headgate.server.reply;

import static java.nio.charset.StandardCharsets.US_ASCII;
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
        int nameEnd = name < 0 ? name : EventFields.lineEnd(bytes, name, data);
        if (sawDelta() && name >= 0 && Bytes.endsWith(bytes, name, nameEnd, deltaSuffix)) {
            countDelta(end - start);
            return Kind.CONTENT;
        }
        byte[] json = EventFields.data(bytes, start, end);
        String type = name >= 0 ? new String(bytes, name, nameEnd - name, UTF_8) : typeInData(json);
        if (!type.endsWith(new String(deltaSuffix, US_ASCII))) {
            return type.equals("error") ? Kind.ERROR : readTyped(type, json);
        }
        if (sawDelta()) {
            countDelta(end - start);
            return Kind.CONTENT;
        }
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
        countFirstDelta(end - start, textLength);
        return Kind.CONTENT;
    }

    private static String typeInData(byte[] json) {
        JsonNode event = Json.tree(json);
        return event.path("type").asText(event.hasNonNull("error") ? "error" : "");
    }

    /** Reads an event that is neither a delta nor an error. */
    abstract Kind readTyped(String type, byte[] json);
}
