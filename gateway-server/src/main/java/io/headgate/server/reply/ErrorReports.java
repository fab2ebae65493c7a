package io.headgate.server.reply;

import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.JsonKeys;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Tells whether a body or an event that came under status 200 reports a failure. */
public final class ErrorReports {
    static final byte[] KEY = Bytes.ascii("\"error\"");

    private static final Set<String> BLANKS = Set.of("", "0", "false");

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
        return saysSomething(payload.path("error"))
                || payload.path("object").asString("").equals("error")
                || payload.path("choices").valueStream().anyMatch(choice -> saysSomething(choice.path("error")));
    }

    /** Some servers put an error with every field blank into healthy replies. */
    private static boolean saysSomething(JsonNode error) {
        return error.isContainer()
                ? error.valueStream().anyMatch(ErrorReports::saysSomething)
                : !BLANKS.contains(error.asString(""));
    }
}
