package io.headgate.server.request;

import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;

/**
 * Finds where a JSON array ends, a word at a time. Only square brackets and backslashes stop the scan; whether a bracket
 * is inside a string follows from the number of quotes before it.
 */
final class ArrayEnd {
    private ArrayEnd() {}

    /** The offset of the bracket that closes the array whose content starts at {@code from}, or -1. Uses the scratch. */
    static int find(ByteBuf json, int from) {
        byte[] window = Bytes.scratch();
        int depth = 1;
        long quotes = 0;
        for (int base = from, at; base < json.writerIndex(); base += at) {
            int lastWord = fill(window, json, base);
            for (at = 0; at <= lastWord; ) {
                long word = Bytes.word(window, at);
                long stops = Bytes.within(word, '[', ']');
                // Only the parity of the bits matters, which XOR keeps.
                quotes ^= Bytes.within(word, '"', '"') & (Long.lowestOneBit(stops) - 1);
                if (stops == 0) {
                    at += Long.BYTES;
                    continue;
                }
                at += Bytes.firstOf(stops);
                byte stop = window[at++];
                if (stop == '\\') {
                    at++;
                } else if (Long.bitCount(quotes) % 2 == 0 && (depth += stop == '[' ? 1 : -1) == 0) {
                    return base + at - 1;
                }
            }
        }
        return -1;
    }

    /** Returns the last offset at which a word may be read. The body's end is padded, so that its last bytes are. */
    private static int fill(byte[] window, ByteBuf json, int base) {
        int count = Math.min(window.length - Long.BYTES, json.writerIndex() - base);
        json.getBytes(base, window, 0, count);
        if (base + count < json.writerIndex()) {
            return count - Long.BYTES;
        }
        Arrays.fill(window, count, count + Long.BYTES, (byte) ' ');
        return count - 1;
    }
}
