package io.headgate.server.request;

import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.JsonKeys;
import io.netty.buffer.ByteBuf;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * A JSON body with the parts left out of which only the length matters: the tails of long strings, and the tool
 * definitions. They are nearly all of a large body, and finding their ends is many times quicker than parsing them.
 * Jackson reads the rest, and the provider judges what was left out.
 */
final class Outline extends InputStream {
    /** Enough for any model name or id that the gateway reads. */
    static final int KEPT_BYTES = 264;

    private static final byte[] TOOLS = Bytes.ascii("\"tools\"");
    private static final byte[] CONTENT = Bytes.ascii("\"content\"");
    private static final byte[] TEXT = Bytes.ascii("\"text\"");

    /** Enough for either key, with the white space that encoders put around a colon. */
    private static final int KEY_BYTES = 24;

    /** Escapes are counted in one sample from each stretch of a tail, since they only refine an estimate. */
    private static final int SAMPLE_BYTES = 96;

    private static final int STRETCH_BYTES = 8 << 10;

    /**
     * A part that is left out.
     *
     * @param skippedBytes the length of this part and all before it
     * @param escapeBytes about how much of that length would vanish if the escapes were decoded
     */
    private record Cut(int start, int end, int skippedBytes, int escapeBytes) {
        int outlineOffset() {
            return end - skippedBytes;
        }
    }

    private static final Cut ORIGIN = new Cut(0, 0, 0, 0);

    private final ByteBuf body;
    private final List<Cut> cuts = new ArrayList<>();
    private final byte[] sample = new byte[SAMPLE_BYTES];
    private int depth;
    private int stringStart = -1;
    private int position;
    private int nextToRead;
    private int nextToMap;
    private Cut lastMapped = ORIGIN;

    /** Borrows {@code body}. */
    Outline(ByteBuf body) {
        this.body = body;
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
                    if (++depth == 2 && next == '[' && isValueOf(window, at, TOOLS)) {
                        return cutTools(base + at + 1);
                    }
                } else if (next == ']' || next == '}') {
                    depth--;
                }
                continue;
            }
            at = Bytes.indexOf(window, at, count, '"');
            if (at < 0) {
                break;
            }
            if (!isEscaped(window, base, at)) {
                if (base + at - stringStart > KEPT_BYTES) {
                    cutString(isProse() ? stringStart : boundaryAfter(stringStart + KEPT_BYTES, base + at), base + at);
                }
                stringStart = -1;
            }
        }
        return base + count;
    }

    /** Returns where scanning goes on. An array that never ends is left for Jackson to explain. */
    private int cutTools(int start) {
        int end = ArrayEnd.find(body, start);
        if (end < 0) {
            return body.writerIndex();
        }
        cut(start, end, 0);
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

    private void cutString(int start, int end) {
        long escapeBytes = 0;
        for (int stretch = start; stretch < end; stretch += STRETCH_BYTES) {
            int length = Math.min(STRETCH_BYTES, end - stretch);
            int sampled = Math.min(SAMPLE_BYTES, length);
            escapeBytes += (long) escapeBytesIn(stretch + (length - sampled) / 2, sampled) * length / sampled;
        }
        cut(start, end, (int) escapeBytes);
    }

    private int escapeBytesIn(int start, int count) {
        body.getBytes(start, sample, 0, count);
        int escapeBytes = 0;
        for (int at = 0; (at = Bytes.indexOf(sample, at, count, '\\')) >= 0; at += 2) {
            // Most six-byte escapes stand for three bytes of UTF-8.
            escapeBytes += at + 1 < count && sample[at + 1] == 'u' ? 3 : 1;
        }
        return escapeBytes;
    }

    private void cut(int start, int end, int escapeBytes) {
        Cut last = cuts.isEmpty() ? ORIGIN : cuts.get(cuts.size() - 1);
        if (end - start > SAMPLE_BYTES) {
            cuts.add(new Cut(start, end, last.skippedBytes() + end - start, last.escapeBytes() + escapeBytes));
        }
    }

    /** Where an outline offset lies in the body. Offsets must be asked for in ascending order. */
    int bodyOffset(long outlineOffset) {
        while (nextToMap < cuts.size() && cuts.get(nextToMap).outlineOffset() <= outlineOffset) {
            lastMapped = cuts.get(nextToMap++);
        }
        return (int) outlineOffset + lastMapped.skippedBytes();
    }

    /** The bytes that escapes add to the tails before the last offset that was mapped. */
    int escapeBytesSoFar() {
        return lastMapped.escapeBytes();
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
