package io.headgate.server.request;

import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.Arrays;

/**
 * The quotes, brackets and escapes in a window of JSON, as one bit a byte. They are found without a branch, by the
 * arithmetic of simdjson (Langdale and Lemire, "Parsing Gigabytes of JSON per Second"). The bits are exact for valid
 * JSON. In anything else, a stray character outside the strings may pass for a bracket.
 */
final class Punctuation {
    static final int BLOCK_BYTES = Long.SIZE;
    static final int WINDOW_BYTES = 8 << 10;

    private static final int WINDOW_BLOCKS = WINDOW_BYTES / BLOCK_BYTES;
    private static final int BLOCK_WORDS = BLOCK_BYTES / Long.BYTES;

    private static final long ONES = 0x0101010101010101L;
    private static final long LOW_BITS = 0x7f * ONES;
    private static final long LOW_NIBBLES = 0x0f * ONES;
    private static final long ODD_BITS = 0xaaaaaaaaaaaaaaaaL;

    private static final FastThreadLocal<Punctuation> WINDOWS = new FastThreadLocal<>() {
        @Override
        protected Punctuation initialValue() {
            return new Punctuation();
        }
    };

    /** A word can be read at any offset in the window. */
    final byte[] bytes = new byte[WINDOW_BYTES + Long.BYTES];

    /** Where each row starts in {@link #bytes}. A row is a block that does not lie wholly inside one string. */
    final int[] starts = new int[WINDOW_BLOCKS];
    /** For each row, the brackets outside strings and the quotes that are not escaped. */
    final long[] marks = new long[WINDOW_BLOCKS];

    final long[] brackets = new long[WINDOW_BLOCKS];

    private final long[] words = new long[WINDOW_BLOCKS * BLOCK_WORDS];
    private final long[] escapeBytes = new long[WINDOW_BLOCKS];
    private final int[] escapeBytesBeforeRow = new int[WINDOW_BLOCKS];

    // What one window carries into the next.
    private long nextIsEscaped;
    private long nextIsInString;
    private int escapeBytesSoFar;

    private Punctuation() {}

    /** Its content lasts until the thread's next use of it. */
    static Punctuation ofThisThread() {
        return WINDOWS.get();
    }

    /** The next window starts outside any string. */
    void restart() {
        nextIsEscaped = 0;
        nextIsInString = 0;
        escapeBytesSoFar = 0;
    }

    /** Marks the window that starts at {@code from}, and returns how many rows it has. */
    int load(ByteBuf json, int from) {
        int count = Math.min(WINDOW_BYTES, json.writerIndex() - from);
        int blocks = (count + BLOCK_BYTES - 1) / BLOCK_BYTES;
        json.getBytes(from, bytes, 0, count);
        Arrays.fill(bytes, count, blocks * BLOCK_BYTES, (byte) ' ');
        flagBytes(bytes, words, blocks * BLOCK_WORDS);
        gatherFlags(words, marks, brackets, blocks);
        sortNibbles(marks, brackets, blocks);
        transpose(marks, blocks);
        transpose(brackets, blocks);
        return resolveStrings(blocks);
    }

    /** A running count of the bytes that escapes add to the text, up to this index of {@link #bytes} in this row. */
    int escapeBytesBefore(int row, int index) {
        return escapeBytesBeforeRow[row] + Long.bitCount(escapeBytes[row] & ~(-1L << index));
    }

    // The JIT vectorises flagBytes, sortNibbles and transpose, which makes them five times faster.
    // It does so only while each is short and has one index.

    /** Sets bit 0 of a quote, bit 4 of a bracket, and both of a backslash. */
    private static void flagBytes(byte[] bytes, long[] words, int count) {
        for (int i = 0; i < count; i++) {
            long word = Bytes.wordAt(bytes, i * Long.BYTES);
            long low = word & LOW_BITS;
            long neither = (((low ^ ('"' * ONES)) + LOW_BITS) & ((low ^ ('\\' * ONES)) + LOW_BITS)) | word;
            // Outside JSON's strings, only brackets have 27 or more in their low five bits.
            long bracketLike = (word & 0x1f * ONES) + 5 * ONES;
            words[i] = (~neither >>> 7 & ONES) | (bracketLike >>> 1 & 0x10 * ONES);
        }
    }

    /** Packs the flags of a block's early four words into one, and those of its late four into another. */
    private static void gatherFlags(long[] flags, long[] early, long[] late, int blocks) {
        for (int block = 0; block < blocks; block++) {
            int at = block * BLOCK_WORDS;
            early[block] = flags[at] + 2 * (flags[at + 1] + 2 * (flags[at + 2] + 2 * flags[at + 3]));
            late[block] = flags[at + 4] + 2 * (flags[at + 5] + 2 * (flags[at + 6] + 2 * flags[at + 7]));
        }
    }

    /** Leaves the low nibbles of both in {@code low}, and the high ones in {@code high}. */
    private static void sortNibbles(long[] low, long[] high, int count) {
        for (int i = 0; i < count; i++) {
            long differences = (low[i] >>> 4 ^ high[i]) & LOW_NIBBLES;
            low[i] ^= differences << 4;
            high[i] ^= differences;
        }
    }

    /** Of each word as an 8 by 8 matrix of bits, which puts the columns' bits in the order of their bytes. */
    private static void transpose(long[] matrices, int count) {
        for (int i = 0; i < count; i++) {
            long bits = swap(matrices[i], 7, 0x00aa00aa00aa00aaL);
            bits = swap(bits, 14, 0x0000cccc0000ccccL);
            matrices[i] = swap(bits, 28, 0x00000000f0f0f0f0L);
        }
    }

    private static long swap(long bits, int distance, long lowerOnes) {
        long differences = (bits ^ bits >>> distance) & lowerOnes;
        return bits ^ differences ^ differences << distance;
    }

    /** Turns the blocks into rows, in place, and returns how many there are. */
    private int resolveStrings(int blocks) {
        long firstIsEscaped = nextIsEscaped;
        long inString = nextIsInString;
        int escapeCount = escapeBytesSoFar;
        int rows = 0;
        for (int block = 0; block < blocks; block++) {
            long backslashes = marks[block] & brackets[block];
            // The borrow runs through each run of backslashes, and tells the odd ones in it from the even.
            long unescaped = backslashes & ~firstIsEscaped;
            long escapesAndRunEnds = ((unescaped << 1 | ODD_BITS) - unescaped) ^ ODD_BITS;
            long escaped = escapesAndRunEnds ^ (backslashes | firstIsEscaped);
            firstIsEscaped = (escapesAndRunEnds & backslashes) >>> 63;

            long quotes = marks[block] & ~(backslashes | escaped);
            long addedBytes = weighed(escaped, block);
            if (quotes != 0 || inString >= 0) {
                inString = oddSoFar(quotes) ^ inString >> 63;
                brackets[rows] = brackets[block] & ~inString;
                marks[rows] = quotes | brackets[rows];
                starts[rows] = block * BLOCK_BYTES;
                escapeBytesBeforeRow[rows] = escapeCount;
                escapeBytes[rows++] = addedBytes;
            }
            escapeCount += Long.bitCount(addedBytes);
        }
        nextIsEscaped = firstIsEscaped;
        nextIsInString = inString;
        escapeBytesSoFar = escapeCount;
        return rows;
    }

    /** Sets each bit that has an odd number of ones up to and including it. */
    private static long oddSoFar(long ones) {
        long bits = ones ^ ones << 1;
        bits ^= bits << 2;
        bits ^= bits << 4;
        bits ^= bits << 8;
        bits ^= bits << 16;
        return bits ^ bits << 32;
    }

    /** Most six-byte escapes stand for three bytes of UTF-8. A block's first escape speaks for the rest. */
    private long weighed(long escaped, int block) {
        return escaped != 0 && bytes[block * BLOCK_BYTES + Long.numberOfTrailingZeros(escaped)] == 'u'
                ? escaped | Long.rotateLeft(escaped, 1) | Long.rotateLeft(escaped, 2)
                : escaped;
    }
}
