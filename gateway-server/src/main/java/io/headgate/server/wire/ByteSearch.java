package io.headgate.server.wire;

import io.netty.buffer.ByteBuf;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.Arrays;

/**
 * Finds a short run of bytes in a large buffer, several times quicker than Netty's search does. Only where both the
 * first and the last byte match are the others compared.
 */
public final class ByteSearch {
    private static final int WINDOW_BYTES = 8 << 10;
    private static final byte[] NO_CANDIDATES = new byte[WINDOW_BYTES];
    private static final FastThreadLocal<byte[]> CANDIDATES = new FastThreadLocal<>() {
        @Override
        protected byte[] initialValue() {
            return new byte[WINDOW_BYTES];
        }
    };

    private ByteSearch() {}

    /** Where {@code wanted} first lies whole within the range, or -1. */
    public static int indexOf(ByteBuf bytes, byte[] wanted, int from, int to) {
        byte[] candidates = CANDIDATES.get();
        byte[] window = Bytes.scratch();
        int last = wanted.length - 1;
        for (int base = from; base < to - last; base += WINDOW_BYTES) {
            int starts = Math.min(WINDOW_BYTES, to - last - base);
            bytes.getBytes(base, window, 0, starts + last);
            System.arraycopy(window, last, candidates, 0, starts);
            flagMatchingEnds(window, candidates, starts, wanted[0], wanted[last]);
            for (int at = 0, gap; (gap = Arrays.mismatch(candidates, at, starts, NO_CANDIDATES, at, starts)) >= 0; ) {
                if (Bytes.startsWith(window, at + gap, starts + last, wanted)) {
                    return base + at + gap;
                }
                at += gap + 1;
            }
        }
        return -1;
    }

    /** Overwrites {@code lasts}. The JIT vectorises a loop like this one, with no branch and one index. */
    private static void flagMatchingEnds(byte[] firsts, byte[] lasts, int count, byte first, byte last) {
        for (int i = 0; i < count; i++) {
            int difference = (firsts[i] ^ first) | (lasts[i] ^ last);
            lasts[i] = (byte) ((difference - 1) & ~difference & 0x80);
        }
    }
}
