package io.headgate.server.request;

import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;

/** Counts the numbers in a list by its commas: all of them in a short list, and a sample in a long one. */
final class TokenIds {
    private static final int SAMPLE_BYTES = 256;
    private static final int STRETCH_BYTES = 8 << 10;

    private TokenIds() {}

    /** The range lies between the list's brackets. */
    static long count(ByteBuf json, int start, int end) {
        byte[] sample = Bytes.scratch();
        long commas = 0;
        for (int stretch = start; stretch < end; stretch += STRETCH_BYTES) {
            int length = Math.min(STRETCH_BYTES, end - stretch);
            int sampled = Math.min(SAMPLE_BYTES, length);
            json.getBytes(stretch + (length - sampled) / 2, sample, 0, sampled);
            commas += (long) commasIn(sample, sampled) * length / sampled;
        }
        boolean isEmpty = commas == 0 && json.forEachByte(start, end - start, character -> character <= ' ') < 0;
        return isEmpty ? 0 : commas + 1;
    }

    private static int commasIn(byte[] sample, int length) {
        int commas = 0;
        for (int at = 0; at < length; at++) {
            commas += sample[at] == ',' ? 1 : 0;
        }
        return commas;
    }
}
