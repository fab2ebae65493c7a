package io.headgate.server.request;

import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.JsonKeys;
import io.netty.buffer.ByteBuf;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A JSON body with the parts left out of which only the length matters: the tails of long strings, the tool
 * definitions, and long lists of inputs. They are nearly all of a large body, and finding their ends is many times quicker than parsing them.
 * Jackson reads the rest, and the provider judges what was left out.
 */
final class Outline extends InputStream {
    /** Enough for any model name or id that the gateway reads. */
    static final int KEPT_BYTES = 264;

    private static final byte[] TOOLS = Bytes.ascii("\"tools\"");
    private static final byte[] INPUT = Bytes.ascii("\"input\"");
    private static final byte[] PROMPT = Bytes.ascii("\"prompt\"");
    private static final byte[] CONTENT = Bytes.ascii("\"content\"");
    private static final byte[] TEXT = Bytes.ascii("\"text\"");

    /** Enough for either key, with the white space that encoders put around a colon. */
    private static final int KEY_BYTES = 24;

    private static final int CROWD_BYTES = 64;

    /** A shorter list is counted exactly. */
    private static final int SHORTEST_CUT_LIST_BYTES = 4 << 10;

    /**
     * A part that is left out.
     *
     * @param skippedBytes the length of this part and all before it
     * @param syntaxBytes about how much of that length is escapes and punctuation, and no text
     */
    private record Cut(int start, int end, int skippedBytes, int syntaxBytes) {
        int outlineOffset() {
            return end - skippedBytes;
        }
    }

    private static final Cut ORIGIN = new Cut(0, 0, 0, 0);

    private final ByteBuf body;
    private final boolean plainInputs;
    private final List<Cut> cuts = new ArrayList<>();
    private final byte[] sample = new byte[TextSample.BYTES];
    private int depth;
    private int stringStart = -1;
    private int position;
    private int nextToRead;
    private int nextToMap;
    private Cut lastMapped = ORIGIN;

    /**
     * Borrows {@code body}.
     *
     * @param plainInputs whether the API takes lists of texts or token ids, in which nothing refers to stored state
     */
    Outline(ByteBuf body, boolean plainInputs) {
        this.body = body;
        this.plainInputs = plainInputs;
        findCuts();
    }

    private void findCuts() {
        for (int base = 0; base < body.writerIndex(); ) {
            base = scanWindow(base);
        }
    }

    /** Returns where the next window starts. */
    private int scanWindow(int base) {
        byte[] window = Bytes.scratch();
        int count = Math.min(window.length, body.writerIndex() - base);
        body.getBytes(base, window, 0, count);
        for (int at = 0; at < count; at++) {
            if (stringStart < 0) {
                byte next = window[at];
                if (next == '"') {
                    stringStart = base + at + 1;
                } else if (next == '[' || next == '{') {
                    if (++depth == 2 && next == '[') {
                        if (isValueOf(window, at, TOOLS)) {
                            return cutArray(base + at + 1, null);
                        }
                        TextSample inputs = plainInputs ? inputsAt(window, at, count) : null;
                        if (inputs != null) {
                            return cutArray(base + at + 1, inputs);
                        }
                    }
                } else if (next == ']' || next == '}') {
                    depth--;
                }
                continue;
            }
            at = nextLikelyEnd(window, at, count);
            if (at < 0) {
                break;
            }
            if (!isEscaped(window, base, at)) {
                if (base + at - stringStart > KEPT_BYTES) {
                    int start = isProse() ? stringStart : boundaryAfter(stringStart + KEPT_BYTES, base + at);
                    cut(start, base + at, TextSample.STRING);
                }
                stringStart = -1;
            }
        }
        return base + count;
    }

    /** What the array at {@code bracket} holds, if it is a list of inputs and they are not objects. */
    private static @Nullable TextSample inputsAt(byte[] window, int bracket, int count) {
        if (!isValueOf(window, bracket, INPUT) && !isValueOf(window, bracket, PROMPT)) {
            return null;
        }
        int first = bracket;
        while (first < count - 1 && (window[first] == '[' || window[first] <= ' ')) {
            first++;
        }
        return window[first] == '"'
                ? TextSample.STRINGS
                : Character.isDigit(window[first]) ? TextSample.TOKEN_IDS : null;
    }

    /** Returns where scanning goes on. An array that never ends is left for Jackson to explain. */
    private int cutArray(int start, @Nullable TextSample inputs) {
        int end = ArrayEnd.find(body, start);
        if (end < 0) {
            return body.writerIndex();
        }
        if (inputs == null || end - start >= SHORTEST_CUT_LIST_BYTES) {
            cut(start, end, inputs);
        }
        return end;
    }

    /** Whether the current string is a message's text, of which nothing need be kept. */
    private boolean isProse() {
        int count = Math.min(KEY_BYTES, stringStart - 1);
        body.getBytes(stringStart - 1 - count, sample, 0, count);
        return isValueOf(sample, count, CONTENT) || isValueOf(sample, count, TEXT);
    }

    /** A key that straddles the window's edge is missed, which only means that more is parsed. */
    private static boolean isValueOf(byte[] window, int valueOffset, byte[] quotedKey) {
        return JsonKeys.isKey(window, 0, JsonKeys.keyEnd(window, 0, valueOffset), quotedKey);
    }

    /**
     * The next quote that does not follow a lone backslash, or -1. Escaped quotes come in crowds, in code and in nested
     * JSON, so after one the next few words are searched for the string's end without stopping at others.
     */
    private static int nextLikelyEnd(byte[] window, int from, int count) {
        int at = Bytes.indexOf(window, from, count, '"');
        while (at >= 2 && at <= count - CROWD_BYTES && window[at - 1] == '\\') {
            for (int step = 0; step < CROWD_BYTES; step += Long.BYTES) {
                long afterBackslash = Bytes.within(Bytes.word(window, at + step - 1), '\\', '\\');
                long afterTwo = Bytes.within(Bytes.word(window, at + step - 2), '\\', '\\');
                long ends = Bytes.within(Bytes.word(window, at + step), '"', '"') & (~afterBackslash | afterTwo);
                if (ends != 0) {
                    return at + step + Bytes.firstOf(ends);
                }
            }
            at = Bytes.indexOf(window, at + CROWD_BYTES, count, '"');
        }
        return at;
    }

    private boolean isEscaped(byte[] window, int base, int quote) {
        int at = quote - 1;
        while ((at >= 0 ? window[at] : body.getByte(base + at)) == '\\') {
            at--;
        }
        return (quote - at) % 2 == 0;
    }

    /** The first offset from here that is inside neither an escape nor a UTF-8 sequence. */
    private int boundaryAfter(int from, int end) {
        int plainRun = 0;
        for (int at = from; at < end; at++) {
            byte next = body.getByte(at);
            if (next == '\\' ? body.getByte(at - 1) != '\\' : plainRun >= 5 && (next & 0xc0) != 0x80) {
                return at;
            }
            plainRun = next == '\\' ? 0 : plainRun + 1;
        }
        return end;
    }

    private void cut(int start, int end, @Nullable TextSample content) {
        if (end - start > TextSample.BYTES) {
            Cut last = cuts.isEmpty() ? ORIGIN : cuts.get(cuts.size() - 1);
            int syntaxBytes = content == null ? 0 : end - start - content.textBytes(body, start, end, sample);
            cuts.add(new Cut(start, end, last.skippedBytes() + end - start, last.syntaxBytes() + syntaxBytes));
        }
    }

    /** Whether a part that is left out starts here. The offset must follow the last that was mapped. */
    boolean isCutAt(int bodyOffset) {
        return nextToMap < cuts.size() && cuts.get(nextToMap).start() == bodyOffset;
    }

    /** Where an outline offset lies in the body. Offsets must be asked for in ascending order. */
    int bodyOffset(long outlineOffset) {
        while (nextToMap < cuts.size() && cuts.get(nextToMap).outlineOffset() <= outlineOffset) {
            lastMapped = cuts.get(nextToMap++);
        }
        return (int) outlineOffset + lastMapped.skippedBytes();
    }

    /** The bytes that are no text, in what was left out before the last offset that was mapped. */
    int syntaxBytesSoFar() {
        return lastMapped.syntaxBytes();
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        int copied = 0;
        while (copied < length && position < body.writerIndex()) {
            boolean beforeCut = nextToRead < cuts.size();
            int runEnd = beforeCut ? cuts.get(nextToRead).start() : body.writerIndex();
            int count = Math.min(length - copied, runEnd - position);
            body.getBytes(position, into, offset + copied, count);
            copied += count;
            position += count;
            if (beforeCut && position == runEnd) {
                position = cuts.get(nextToRead++).end();
            }
        }
        return copied == 0 && length > 0 ? -1 : copied;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }
}
