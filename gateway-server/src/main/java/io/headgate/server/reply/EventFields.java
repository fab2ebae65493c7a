package io.headgate.server.reply;

import io.headgate.server.wire.Bytes;
import java.io.ByteArrayOutputStream;

/** Finds the fields of one server-sent event. */
final class EventFields {
    private static final byte[] DATA = Bytes.ascii("data:");
    private static final byte[] EVENT = Bytes.ascii("event:");

    private EventFields() {}

    /** Where the first data line's value starts, or -1. */
    static int dataOffset(byte[] bytes, int start, int end) {
        return valueOffset(bytes, start, end, DATA);
    }

    /** Where the event's name starts, or -1. */
    static int nameOffset(byte[] bytes, int start, int end) {
        return valueOffset(bytes, start, end, EVENT);
    }

    /** Where the line that holds {@code offset} ends, before any CR or LF. */
    static int lineEnd(byte[] bytes, int offset, int end) {
        int lineEnd = Bytes.indexOfEither(bytes, offset, end, '\n', '\r');
        return lineEnd < 0 ? end : lineEnd;
    }

    /** The data lines, joined. */
    static byte[] data(byte[] bytes, int start, int end) {
        ByteArrayOutputStream data = new ByteArrayOutputStream(end - start);
        for (int value = dataOffset(bytes, start, end); value >= 0; ) {
            int lineEnd = lineEnd(bytes, value, end);
            data.write(bytes, value, lineEnd - value);
            value = dataOffset(bytes, lineEnd, end);
        }
        return data.toByteArray();
    }

    private static int valueOffset(byte[] bytes, int start, int end, byte[] field) {
        int line = start;
        while (!Bytes.startsWith(bytes, line, end, field)) {
            line = Bytes.indexOf(bytes, line, end, '\n') + 1;
            if (line == 0) {
                return -1;
            }
        }
        int value = line + field.length;
        return value < end && bytes[value] == ' ' ? value + 1 : value;
    }
}
