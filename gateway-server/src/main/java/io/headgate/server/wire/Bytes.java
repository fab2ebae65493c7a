package io.headgate.server.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.util.concurrent.FastThreadLocal;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Searches in byte arrays, eight bytes a step. Ranges are half-open, and -1 means "not there". */
public final class Bytes {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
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

    public static int indexOf(byte[] bytes, int from, int to, char wanted) {
        return indexOfEither(bytes, from, to, wanted, wanted);
    }

    public static int indexOfEither(byte[] bytes, int from, int to, char first, char second) {
        long firsts = first * ONES;
        long seconds = second * ONES;
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long word = (long) WORDS.get(bytes, at);
            long hits = zeroBytes(word ^ firsts) | zeroBytes(word ^ seconds);
            if (hits != 0) {
                return at + (Long.numberOfTrailingZeros(hits) >>> 3);
            }
        }
        for (; at < to; at++) {
            if (bytes[at] == first || bytes[at] == second) {
                return at;
            }
        }
        return -1;
    }

    public static boolean startsWith(byte[] bytes, int from, int to, byte[] prefix) {
        return to - from >= prefix.length
                && bytes[from] == prefix[0]
                && Arrays.equals(bytes, from, from + prefix.length, prefix, 0, prefix.length);
    }

    public static boolean endsWith(byte[] bytes, int from, int to, byte[] suffix) {
        return to - from >= suffix.length && startsWith(bytes, to - suffix.length, to, suffix);
    }

    /** Sets the high bit of the lowest zero byte. Higher bytes may be flagged wrongly; only the lowest is used. */
    private static long zeroBytes(long word) {
        return (word - ONES) & ~word & HIGH_BITS;
    }
}
