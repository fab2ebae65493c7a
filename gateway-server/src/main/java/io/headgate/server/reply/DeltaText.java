package io.headgate.server.reply;

import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.JsonKeys;

/** Finds the text in a stream's delta, whatever its field is called. */
final class DeltaText {
    static final byte[] KEY = Bytes.ascii("\"delta\"");

    private static final byte[] ROLE = Bytes.ascii("\"role\"");
    private static final byte[] TYPE = Bytes.ascii("\"type\"");

    private DeltaText() {}

    /** Where the text starts in an event whose delta is a string or an object, or -1 when it has none. */
    static int inEvent(byte[] bytes, int data, int end) {
        for (int colon = data; (colon = Bytes.indexOf(bytes, colon, end, ':')) >= 0; colon++) {
            if (JsonKeys.isKey(bytes, data, JsonKeys.keyEnd(bytes, data, colon + 1), KEY)) {
                int value = colon + 1;
                while (value < end && Character.isWhitespace(bytes[value])) {
                    value++;
                }
                if (opensText(bytes, value, end)) {
                    return value + 1;
                }
                return value < end && bytes[value] == '{' ? inObject(bytes, value, end) : -1;
            }
        }
        return -1;
    }

    /** Where the object's first text starts, or -1. A role or a type is no text. */
    static int inObject(byte[] bytes, int brace, int end) {
        for (int at = brace; at < end && bytes[at] != '}'; at++) {
            if (opensText(bytes, at, end)) {
                int keyEnd = JsonKeys.keyEnd(bytes, brace, at);
                if (keyEnd > brace
                        && !JsonKeys.isKey(bytes, brace, keyEnd, ROLE)
                        && !JsonKeys.isKey(bytes, brace, keyEnd, TYPE)) {
                    return at + 1;
                }
            }
        }
        return -1;
    }

    /** Where {@link #inObject} gives up. */
    static int searchEnd(byte[] bytes, int brace, int end) {
        int closing = Bytes.indexOf(bytes, brace, end, '}');
        return closing < 0 ? end : closing;
    }

    /** In bytes as they were sent, escapes included. */
    static int length(byte[] bytes, int text, int end) {
        int at = text;
        while (at < end && bytes[at] != '"') {
            at += bytes[at] == '\\' ? 2 : 1;
        }
        return Math.min(at, end) - text;
    }

    private static boolean opensText(byte[] bytes, int at, int end) {
        return at + 1 < end && bytes[at] == '"' && bytes[at + 1] != '"';
    }
}
