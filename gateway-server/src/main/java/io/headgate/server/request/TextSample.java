package io.headgate.server.request;

import static io.headgate.server.wire.TextSize.BYTES_PER_TOKEN;

import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;

/** Estimates how much text a stretch of JSON stands for, from one sample of every few kilobytes. */
enum TextSample {
    /** The inside of one string. */
    STRING,
    /** The inside of an array of strings. */
    STRINGS,
    /** The inside of an array of token ids, or of arrays of them. */
    TOKEN_IDS;

    static final int BYTES = 96;
    private static final int STRETCH_BYTES = 8 << 10;

    /** {@code sample} is working space of {@link #BYTES}. */
    int textBytes(ByteBuf json, int start, int end, byte[] sample) {
        long textBytes = 0;
        for (int stretch = start; stretch < end; stretch += STRETCH_BYTES) {
            int length = Math.min(STRETCH_BYTES, end - stretch);
            int sampled = Math.min(BYTES, length);
            json.getBytes(stretch + (length - sampled) / 2, sample, 0, sampled);
            textBytes += (long) Math.max(0, textBytesIn(sample, sampled)) * length / sampled;
        }
        return (int) Math.min(textBytes, Integer.MAX_VALUE / 2);
    }

    private int textBytesIn(byte[] sample, int length) {
        return switch (this) {
            case STRING -> length - escapeBytes(sample, length);
            case STRINGS ->
                length - escapeBytes(sample, length) - count(sample, length, '"') - count(sample, length, ',');
            case TOKEN_IDS -> count(sample, length, ',') * BYTES_PER_TOKEN;
        };
    }

    private static int escapeBytes(byte[] sample, int length) {
        int escapeBytes = 0;
        for (int at = 0; (at = Bytes.indexOf(sample, at, length, '\\')) >= 0; at += 2) {
            // Most six-byte escapes stand for three bytes of UTF-8.
            escapeBytes += at + 1 < length && sample[at + 1] == 'u' ? 3 : 1;
        }
        return escapeBytes;
    }

    private static int count(byte[] sample, int length, char wanted) {
        int count = 0;
        for (int at = 0; at < length; at++) {
            count += sample[at] == wanted ? 1 : 0;
        }
        return count;
    }
}
