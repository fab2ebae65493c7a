package io.headgate.server.request;

import io.headgate.core.provider.Api;
import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.JsonKeys;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds what an {@link Outline} can leave out: the tails of long strings, tool definitions, long lists of inputs, and
 * runs of turns that hold nothing but text.
 */
final class CutFinder {
    /** Enough for any model name or id that the gateway reads. */
    static final int KEPT_BYTES = 264;

    private static final byte[] TOOLS = Bytes.ascii("\"tools\"");
    private static final byte[] MESSAGES = Bytes.ascii("\"messages\"");
    private static final byte[] INPUT = Bytes.ascii("\"input\"");
    private static final byte[] PROMPT = Bytes.ascii("\"prompt\"");
    private static final byte[] CONTENT = Bytes.ascii("\"content\"");
    private static final byte[] TEXT = Bytes.ascii("\"text\"");

    /** Enough for either key, with the white space that encoders put around a colon. */
    private static final int KEY_BYTES = 24;

    private static final int CROWD_BYTES = 64;

    /** A shorter list is counted exactly. */
    private static final int SHORTEST_CUT_LIST_BYTES = 4 << 10;

    private final ByteBuf body;
    private final boolean plainInputs;
    private final List<Cut> cuts = new ArrayList<>();
    private final byte[] sample = new byte[TextSample.BYTES];
    private final PlainTurns turns = new PlainTurns(cuts);
    private int depth;
    private int stringStart = -1;
    private boolean inMessages;

    private CutFinder(ByteBuf body, boolean plainInputs) {
        this.body = body;
        this.plainInputs = plainInputs;
    }

    static List<Cut> find(Api api, ByteBuf body) {
        // Other APIs' inputs can refer to stored state, and must all be read.
        CutFinder finder = new CutFinder(body, api == Api.EMBEDDINGS || api == Api.COMPLETIONS);
        for (int base = 0; base < body.writerIndex(); ) {
            base = finder.scanWindow(base);
        }
        return finder.cuts;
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
                    int resume = opened(window, base, at, count);
                    if (resume >= 0) {
                        return resume;
                    }
                } else if ((next == ']' || next == '}') && --depth == 2 && inMessages) {
                    turns.closed(base + at);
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
                turns.string(base + at - stringStart);
                stringStart = -1;
            }
        }
        return base + count;
    }

    /** Returns where scanning goes on if the value that opens here was passed over, or -1. */
    private int opened(byte[] window, int base, int at, int count) {
        boolean isArray = window[at] == '[';
        if (++depth == 2) {
            inMessages = isArray && isValueOf(window, at, MESSAGES);
            turns.interrupt();
            TextSample inputs = isArray && plainInputs ? inputsAt(window, at, count) : null;
            if (inputs != null || (isArray && isValueOf(window, at, TOOLS))) {
                return cutArray(base + at + 1, inputs);
            }
        } else if (depth == 3 && inMessages && !isArray) {
            turns.opened(base + at);
        } else {
            turns.interrupt();
        }
        return -1;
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
            Cut last = Cut.last(cuts);
            int syntaxBytes = content == null ? 0 : end - start - content.textBytes(body, start, end, sample);
            cuts.add(new Cut(start, end, last.skippedBytes() + end - start, last.syntaxBytes() + syntaxBytes));
        }
    }
}
