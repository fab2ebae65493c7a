package io.headgate.server.reply;

import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.JsonKeys;
import tools.jackson.databind.JsonNode;

/** Tells whether a body or an event that came under status 200 reports a failure. */
public final class ErrorReports {
    static final byte[] KEY = Bytes.ascii("\"error\"");

    private ErrorReports() {}

    /** Whether an error object stands anywhere in a piece of JSON. Only then is it worth parsing. */
    public static boolean mayBeIn(byte[] bytes, int from, int to) {
        return JsonKeys.nextObject(bytes, from, to, KEY) >= 0;
    }

    /** Deeper errors are not the call's: Azure notes one inside a healthy choice when its content filter is down. */
    public static boolean isIn(JsonNode payload) {
        if (payload.isArray()) {
            return isIn(payload.path(0));
        }
        return payload.hasNonNull("error")
                || payload.path("object").asString("").equals("error")
                || payload.path("choices").valueStream().anyMatch(choice -> choice.hasNonNull("error"));
    }
}
