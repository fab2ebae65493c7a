package io.headgate.server.reply;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.core.provider.Api;
import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.Json;
import tools.jackson.databind.JsonNode;

/** Streams whose events have a type, given as the event's name and again in its data. */
abstract sealed class TypedStreamReader extends StreamReader permits MessagesStreamReader, ResponsesStreamReader {
    private final String deltaSuffix;
    private final byte[] deltaEnding;

    TypedStreamReader(Api api, String deltaSuffix) {
        super(api);
        this.deltaSuffix = deltaSuffix;
        deltaEnding = Bytes.ascii(deltaSuffix);
    }

    @Override
    final Kind readData(byte[] bytes, int start, int data, int end) {
        int name = EventFields.nameOffset(bytes, start, data);
        if (name >= 0
                && sawDelta()
                && Bytes.endsWith(bytes, name, EventFields.lineEnd(bytes, name, data), deltaEnding)) {
            countDelta(end - start);
            return Kind.CONTENT;
        }
        byte[] json = EventFields.data(bytes, start, end);
        String type = name < 0
                ? typeInData(json)
                : new String(bytes, name, EventFields.lineEnd(bytes, name, data) - name, UTF_8);
        if (!type.endsWith(deltaSuffix)) {
            return type.equals("error") ? Kind.ERROR : readTyped(type, json);
        }
        if (sawDelta()) {
            countDelta(end - start);
            return Kind.CONTENT;
        }
        int text = DeltaText.inEvent(json, 0, json.length);
        if (text < 0) {
            return Kind.FILLER;
        }
        countFirstDelta(end - start, DeltaText.length(json, text, json.length));
        return Kind.CONTENT;
    }

    private static String typeInData(byte[] json) {
        JsonNode event = Json.tree(json);
        return event.path("type").asString(ErrorReports.isIn(event) ? "error" : "");
    }

    /** Reads an event that is neither a delta nor an error. */
    abstract Kind readTyped(String type, byte[] json);
}
