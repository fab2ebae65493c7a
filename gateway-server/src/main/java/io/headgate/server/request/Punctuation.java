package io.headgate.server.request;

import io.netty.buffer.ByteBuf;
import io.netty.util.concurrent.FastThreadLocal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * Steps through the quotes and brackets that give JSON its shape. As in simdjson, a first pass marks a window's bytes
 * without a branch, and whether a bracket is inside a string follows from the number of quotes before it. A thread can
 * use one at a time.
 */
final class Punctuation {
    private static final long ONES = 0x0101010101010101L;
    private static final long LOW_BITS = 0x7f * ONES;

    // Each kind of mark is one bit of the byte that it stands for.
    static final long QUOTES = ~LOW_BITS;
    static final long SQUARE_BRACKETS = 0x40 * ONES;
    static final long BRACKETS = 0x20 * ONES;
    /** Quotes behind two backslashes, which only counting can tell from escaped ones. */
    private static final long DOUBTFUL_QUOTES = 0x10 * ONES;

    private static final long BACKSLASHES = 0x08 * ONES;

    /** Most marks are this near, so no faster loop is set up for them. */
    private static final int NEAR_WORDS = 4;

    private static final int WINDOW_BYTES = 8 << 10;
    private static final FastThreadLocal<Window> WINDOWS = new FastThreadLocal<>() {
        @Override
        protected Window initialValue() {
            return new Window();
        }
    };

    private static final class Window {
        final byte[] bytes = new byte[WINDOW_BYTES + Long.BYTES];
        final LongBuffer asWords =
                ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
        final long[] marks = new long[WINDOW_BYTES / Long.BYTES];
        final long[] marksBefore = new long[WINDOW_BYTES / Long.BYTES];
    }

    private final ByteBuf json;
    private final Window window = WINDOWS.get();
    private int base;
    private int words;
    private int word;
    private long marksLeftInWord;
    /** Only whether it holds an odd number of quotes matters, which XOR keeps. */
    private long marksPassed;

    private byte found;

    /** Borrows {@code json}. */
    Punctuation(ByteBuf json) {
        this.json = json;
        load(0);
    }

    /** The offset of the next of the wanted marks, or -1. Escaped quotes and brackets inside strings are none. */
    int next(long wanted) {
        long stops = wanted | DOUBTFUL_QUOTES;
        while (advanceTo(stops)) {
            long stop = Long.lowestOneBit(marksLeftInWord & stops);
            int bit = Long.numberOfTrailingZeros(stop) & -Byte.SIZE;
            marksPassed ^= marksLeftInWord & (stop - 1);
            marksLeftInWord &= -0x100L << bit;
            int at = word * Long.BYTES + bit / Byte.SIZE;
            found = window.bytes[at];
            if (found != '"') {
                if (Long.bitCount(marksPassed & QUOTES) % 2 == 0) {
                    return base + at;
                }
                stops = QUOTES | DOUBTFUL_QUOTES; // Code has brackets in crowds.
            } else if ((stop & QUOTES) != 0 || !isEscaped(base + at)) {
                marksPassed ^= Long.lowestOneBit(QUOTES);
                if ((wanted & QUOTES) != 0) {
                    return base + at;
                }
                stops = wanted | DOUBTFUL_QUOTES;
            }
        }
        found = 0;
        return -1;
    }

    /** The character that {@link #next} stopped at, or 0 at the end. */
    byte found() {
        return found;
    }

    /** Goes back to just after a bracket that was found. */
    void rewindTo(int bracket) {
        if (bracket < base) {
            load(bracket - bracket % Long.BYTES);
        }
        word = (bracket - base) / Long.BYTES;
        marksLeftInWord = window.marks[word] & (-0x100L << (bracket % Long.BYTES * Byte.SIZE));
        marksPassed = 0;
    }

    /** Moves to the first word that has any of {@code stops}. */
    private boolean advanceTo(long stops) {
        long[] marks = window.marks;
        long current = marksLeftInWord;
        long passed = marksPassed;
        int at = word;
        for (int quietWords = 0; (current & stops) == 0; current = marks[at]) {
            passed ^= current;
            at++;
            if (++quietWords > NEAR_WORDS) {
                while (at < words - 3 && ((marks[at] | marks[at + 1] | marks[at + 2] | marks[at + 3]) & stops) == 0) {
                    passed ^= marks[at] ^ marks[at + 1] ^ marks[at + 2] ^ marks[at + 3];
                    at += 4;
                }
                quietWords = 0;
            }
            if (at >= words) {
                if (base + WINDOW_BYTES >= json.writerIndex()) {
                    word = words;
                    marksLeftInWord = 0;
                    return false;
                }
                load(base + WINDOW_BYTES);
                at = 0;
            }
        }
        word = at;
        marksLeftInWord = current;
        marksPassed = passed;
        return true;
    }

    private void load(int from) {
        int count = Math.min(WINDOW_BYTES, json.writerIndex() - from);
        base = from;
        words = Math.max(1, (count + Long.BYTES - 1) / Long.BYTES);
        json.getBytes(from, window.bytes, 0, count);
        Arrays.fill(window.bytes, count, count + Long.BYTES, (byte) ' ');
        window.asWords.get(0, window.marks, 0, words);
        markCharacters(window.marks, words);
        window.marksBefore[0] = from == 0 ? 0 : characterMarks(json.getLongLE(from - Long.BYTES));
        System.arraycopy(window.marks, 0, window.marksBefore, 1, words - 1);
        unmarkEscapedQuotes(window.marks, window.marksBefore, words);
        word = 0;
        marksLeftInWord = window.marks[0];
    }

    // JDK 17 vectorises these two loops, which makes them five times faster, only while each is short and has one
    // index.

    private static void markCharacters(long[] words, int count) {
        for (int i = 0; i < count; i++) {
            words[i] = characterMarks(words[i]);
        }
    }

    private static void unmarkEscapedQuotes(long[] marks, long[] marksBefore, int count) {
        for (int i = 0; i < count; i++) {
            long afterOne = (marks[i] << 8 | marksBefore[i] >>> 56) & BACKSLASHES;
            long afterTwo = (marks[i] << 16 | marksBefore[i] >>> 48) & afterOne;
            marks[i] = (marks[i] & ~(afterOne << 4)) | (marks[i] >>> 3 & afterTwo << 1);
        }
    }

    private static long characterMarks(long word) {
        // Curly brackets are square ones with one more bit set.
        long curled = word | 0x20 * ONES;
        long brackets = equal(curled, '{') | equal(curled, '}');
        return equal(word, '"') | equal(word, '\\') >>> 4 | brackets >>> 2 | (brackets & ~word << 2) >>> 1;
    }

    /** Sets the high bit of each byte that is {@code wanted}. */
    private static long equal(long word, char wanted) {
        return ~((((word & LOW_BITS) ^ (wanted * ONES)) + LOW_BITS) | word | LOW_BITS);
    }

    private boolean isEscaped(int quote) {
        int at = quote - 1;
        while (at >= 0 && json.getByte(at) == '\\') {
            at--;
        }
        return (quote - at) % 2 == 0;
    }
}
