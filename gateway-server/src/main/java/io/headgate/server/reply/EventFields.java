package io.headgate.server.reply;

import io.headgate.server.wire.Bytes;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/** Finds the fields of one server-sent event. */
final class EventFields {
    private static final byte[] DATA = Bytes.ascii("data:");
    private static final byte[] EVENT = Bytes.ascii("event:");
    private static final byte[] ERROR = Bytes.ascii("error");
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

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
        int lineFeed = Bytes.indexOf(bytes, offset, end, '\n');
        int lineEnd = lineFeed < 0 ? end : lineFeed;
        return lineEnd > offset && bytes[lineEnd - 1] == '\r' ? lineEnd - 1 : lineEnd;
    }

    static boolean isNamedError(byte[] bytes, int start, int end) {
        int name = nameOffset(bytes, start, end);
        return name >= 0 && Bytes.startsWith(bytes, name, end, ERROR);
    }

    /** The data lines, joined. */
    static byte[] data(byte[] bytes, int start, int end) {
        int value = dataOffset(bytes, start, end);
        if (value < 0) {
            return new byte[0];
        }
        int firstEnd = lineEnd(bytes, value, end);
        if (dataOffset(bytes, firstEnd, end) < 0) {
            return Arrays.copyOfRange(bytes, value, firstEnd);
        }
        ByteArrayOutputStream joined = new ByteArrayOutputStream(end - value);
        while (value >= 0) {
            int lineEnd = lineEnd(bytes, value, end);
            joined.write(bytes, value, lineEnd - value);
            value = dataOffset(bytes, lineEnd, end);
        }
        return joined.toByteArray();
    }

    private static int valueOffset(byte[] bytes, int start, int end, byte[] field) {
        int line = Bytes.startsWith(bytes, start, end, BYTE_ORDER_MARK) ? start + BYTE_ORDER_MARK.length : start;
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
