package io.headgate.server.wire;

import io.netty.buffer.ByteBuf;

/**
 * Finds a short run of bytes in a large buffer, several times quicker than Netty's search does. A block is looked at
 * closely only if the run's first and last bytes stand in it, the right distance apart.
 */
public final class ByteSearch {
    private static final int WINDOW_BYTES = 8 << 10;
    private static final int BLOCK_BYTES = 1 << 10;

    private ByteSearch() {}

    /** Where {@code wanted} first lies whole within the range, or -1. */
    public static int indexOf(ByteBuf bytes, byte[] wanted, int from, int to) {
        byte[] window = Bytes.scratch();
        int last = wanted.length - 1;
        for (int base = from; base < to - last; base += WINDOW_BYTES) {
            int starts = Math.min(WINDOW_BYTES, to - last - base);
            bytes.getBytes(base, window, 0, starts + last);
            for (int block = 0; block < starts; block += BLOCK_BYTES) {
                int end = Math.min(block + BLOCK_BYTES, starts);
                int found = Bytes.mayHoldEnds(window, block, end, wanted) ? indexOf(window, wanted, block, end) : -1;
                if (found >= 0) {
                    return base + found;
                }
            }
        }
        return -1;
    }

    private static int indexOf(byte[] window, byte[] wanted, int from, int to) {
        for (int at = from; (at = Bytes.indexOf(window, at, to, (char) (wanted[0] & 0xff))) >= 0; at++) {
            if (Bytes.startsWith(window, at, window.length, wanted)) {
                return at;
            }
        }
        return -1;
    }
}
