package io.headgate.server.reply;

import io.headgate.server.wire.Json;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Finds what a later call could refer to in a stored object, a Responses reply or one of its events. */
public final class ResponseIds {
    public interface Sink {
        /** The id of the response or stored object itself. */
        void responseId(String id);

        /** An output item's id, or its encrypted content. */
        void itemId(String id);
    }

    private ResponseIds() {}

    /** Reads as far as the JSON goes, so the start of a reply that is too large to hold still gives its id. */
    public static void read(byte[] json, Sink sink) {
        try (JsonParser parser = Json.parser(json, 0, json.length)) {
            parser.nextToken();
            readValue(parser, false, sink);
        } catch (JacksonException _) {
            // What was found before the break has been reported.
        }
    }

    private static void readValue(JsonParser parser, boolean inItem, Sink sink) {
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                readValue(parser, inItem, sink);
            }
        } else if (parser.hasToken(JsonToken.START_OBJECT)) {
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                boolean isString = parser.nextToken() == JsonToken.VALUE_STRING;
                if (isString && inItem && (name.equals("id") || name.equals("encrypted_content"))) {
                    sink.itemId(parser.getString());
                } else if (isString && name.equals("id")) {
                    sink.responseId(parser.getString());
                } else if (!inItem && (name.equals("response") || name.equals("output") || name.equals("item"))) {
                    readValue(parser, !name.equals("response"), sink);
                } else {
                    parser.skipChildren();
                }
            }
        }
    }
}
