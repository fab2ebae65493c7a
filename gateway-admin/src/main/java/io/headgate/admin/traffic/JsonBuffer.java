package io.headgate.admin.traffic;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import tools.jackson.core.io.NumberOutput;

/**
 * Appends JSON to a byte array. It checks no structure and takes its names already encoded, because a general
 * generator was the largest part of what it costs to observe a call. Not thread-safe.
 */
final class JsonBuffer {
    private static final int MAX_LONG_DIGITS = 20;
    private static final int ESCAPE_BYTES = 6;

    private byte[] bytes = new byte[1024];
    private int length;

    /** Puts a comma before the next member or element, unless it is the first. */
    JsonBuffer next() {
        byte last = bytes[length - 1];
        return last == '{' || last == '[' ? this : raw(',');
    }

    JsonBuffer raw(char ascii) {
        reserve(1);
        bytes[length++] = (byte) ascii;
        return this;
    }

    JsonBuffer raw(byte[] json) {
        reserve(json.length);
        System.arraycopy(json, 0, bytes, length, json.length);
        length += json.length;
        return this;
    }

    /** Writes ASCII alone, so that no reader can take any of it for a line break. */
    JsonBuffer string(String text) {
        reserve(text.length() * ESCAPE_BYTES + 2);
        byte[] out = bytes;
        int at = length;
        out[at++] = '"';
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
                out[at++] = (byte) c;
            } else {
                out[at++] = '\\';
                out[at++] = 'u';
                for (int shift = 12; shift >= 0; shift -= 4) {
                    out[at++] = (byte) Character.forDigit((c >> shift) & 0xF, 16);
                }
            }
        }
        out[at++] = '"';
        length = at;
        return this;
    }

    void number(long value) {
        reserve(MAX_LONG_DIGITS);
        length = NumberOutput.outputLong(value, bytes, length);
    }

    void decimal(double value) {
        raw(NumberOutput.toString(value, true).getBytes(US_ASCII));
    }

    /** Returns what has been written, and starts again. */
    byte[] take() {
        byte[] written = Arrays.copyOf(bytes, length);
        length = 0;
        return written;
    }

    private void reserve(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (length + more));
        }
    }
}
