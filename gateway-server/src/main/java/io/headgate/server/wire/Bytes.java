package io.headgate.server.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.util.concurrent.FastThreadLocal;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Searches in byte arrays, a word at a time. Ranges are half-open, and -1 means "not there". */
public final class Bytes {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int STRIDE_BYTES = 4 * Long.BYTES;
    private static final int SCRATCH_BYTES = 16 << 10;
    private static final FastThreadLocal<byte[]> SCRATCH = new FastThreadLocal<>() {
        @Override
        protected byte[] initialValue() {
            return new byte[SCRATCH_BYTES];
        }
    };

    private Bytes() {}

    /** This thread's window for scanning off-heap bytes. Its content lasts until the thread's next use of it. */
    public static byte[] scratch() {
        return SCRATCH.get();
    }

    public static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }

    /** The eight bytes from here, with the first as the lowest. */
    public static long wordAt(byte[] bytes, int at) {
        return (long) WORDS.get(bytes, at);
    }

    public static int indexOf(byte[] bytes, int from, int to, char wanted) {
        // Most matches are near, so the first word is tried before any loop is set up.
        long hits = from <= to - Long.BYTES ? matches(bytes, from, wanted * ONES) : 0;
        return hits != 0 ? from + firstOf(hits) : indexOfFar(bytes, from, to, wanted);
    }

    private static int indexOfFar(byte[] bytes, int from, int to, char wanted) {
        long pattern = wanted * ONES;
        int at = from;
        while (at <= to - STRIDE_BYTES
                && (matches(bytes, at, pattern)
                                | matches(bytes, at + 8, pattern)
                                | matches(bytes, at + 16, pattern)
                                | matches(bytes, at + 24, pattern))
                        == 0) {
            at += STRIDE_BYTES;
        }
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long hits = matches(bytes, at, pattern);
            if (hits != 0) {
                return at + firstOf(hits);
            }
        }
        for (; at < to; at++) {
            if (bytes[at] == wanted) {
                return at;
            }
        }
        return -1;
    }

    /** For a short range. It looks at whole words, so up to eight bytes past {@code to} must be readable. */
    public static boolean holds(byte[] bytes, int from, int to, char wanted) {
        long hits = 0;
        int at = from;
        for (; at < to - Long.BYTES; at += Long.BYTES) {
            hits |= matches(bytes, at, wanted * ONES);
        }
        return hits != 0 || firstOf(matches(bytes, at, wanted * ONES)) < to - at;
    }

    /**
     * Whether a run that starts in the range can be {@code wanted}, going by its first and last bytes. It
     * reads past the range and can give a false yes. The JIT vectorises the loop.
     */
    static boolean mayHoldEnds(byte[] bytes, int from, int to, byte[] wanted) {
        int last = wanted.length - 1;
        long firsts = (wanted[0] & 0xffL) * ONES;
        long lasts = (wanted[last] & 0xffL) * ONES;
        long hits = 0;
        int words = (to - from + Long.BYTES - 1) / Long.BYTES;
        for (int i = 0; i < words; i++) {
            int at = from + i * Long.BYTES;
            long differences = (wordAt(bytes, at) ^ firsts) | (wordAt(bytes, at + last) ^ lasts);
            hits |= (differences - ONES) & ~differences;
        }
        return (hits & HIGH_BITS) != 0;
    }

    /** Sets the high bit of the first byte that matches. Later bytes may be flagged wrongly; only the first is used. */
    private static long matches(byte[] bytes, int at, long pattern) {
        long word = wordAt(bytes, at) ^ pattern;
        return (word - ONES) & ~word & HIGH_BITS;
    }

    private static int firstOf(long hits) {
        return Long.numberOfTrailingZeros(hits) / Byte.SIZE;
    }

    /** A plain loop beats Arrays.equals on prefixes this short. */
    public static boolean startsWith(byte[] bytes, int from, int to, byte[] prefix) {
        if (to - from < prefix.length) {
            return false;
        }
        int i = 0;
        for (; i <= prefix.length - Long.BYTES; i += Long.BYTES) {
            if (wordAt(bytes, from + i) != wordAt(prefix, i)) {
                return false;
            }
        }
        for (; i < prefix.length; i++) {
            if (bytes[from + i] != prefix[i]) {
                return false;
            }
        }
        return true;
    }

    public static boolean endsWith(byte[] bytes, int from, int to, byte[] suffix) {
        return to - from >= suffix.length && startsWith(bytes, to - suffix.length, to, suffix);
    }
}
