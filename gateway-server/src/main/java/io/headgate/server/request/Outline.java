package io.headgate.server.request;

import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * A JSON body with the tails of its long strings left out. Prompts and base64 are nearly all of a large body and only
 * their length matters here, so they are skipped eight bytes a step and Jackson reads just the structure.
 */
final class Outline extends InputStream {
    /** Enough for any model name or id that the gateway reads. */
    static final int KEPT_BYTES = 264;

    private static final int LONGEST_ESCAPE = 6;

    /**
     * A tail that is left out.
     *
     * @param skippedBytes the length of this tail and all before it
     * @param escapeBytes how much of that length would vanish if the escapes were decoded
     */
    private record Cut(int start, int end, int skippedBytes, int escapeBytes) {
        int outlineOffset() {
            return end - skippedBytes;
        }
    }

    private static final Cut ORIGIN = new Cut(0, 0, 0, 0);

    private final ByteBuf body;
    private final List<Cut> cuts = new ArrayList<>();
    private int position;
    private int nextToRead;
    private int nextToMap;
    private Cut lastMapped = ORIGIN;

    /** Borrows {@code body}. */
    Outline(ByteBuf body) {
        this.body = body;
        findLongStrings();
    }

    private void findLongStrings() {
        byte[] window = Bytes.scratch();
        int size = body.writerIndex();
        int keepUntil = -1; // Negative outside a string.
        int escapeBytes = 0;
        for (int base = 0; base < size; ) {
            int count = Math.min(window.length, size - base);
            body.getBytes(base, window, 0, count);
            int next = 0;
            for (int hit; (hit = Bytes.indexOfEither(window, next, count, '"', '\\')) >= 0; ) {
                int at = base + hit;
                next = hit + 1;
                if (window[hit] == '\\') {
                    next++;
                    if (keepUntil >= 0 && at + LONGEST_ESCAPE > keepUntil) {
                        keepUntil = Math.min(keepUntil, at);
                        // Most six-byte escapes stand for three bytes of UTF-8.
                        escapeBytes += hit + 1 < count && window[hit + 1] == 'u' ? 3 : 1;
                    }
                } else if (keepUntil < 0) {
                    keepUntil = at + 1 + KEPT_BYTES;
                } else {
                    if (at > keepUntil) {
                        addCut(keepUntil, at, escapeBytes);
                    }
                    keepUntil = -1;
                    escapeBytes = 0;
                }
            }
            base += Math.max(count, next);
        }
    }

    private void addCut(int from, int end, int escapeBytes) {
        int start = from;
        while (start < end && (body.getByte(start) & 0xc0) == 0x80) {
            start++; // Never cut inside a UTF-8 sequence.
        }
        Cut last = cuts.isEmpty() ? ORIGIN : cuts.get(cuts.size() - 1);
        cuts.add(new Cut(start, end, last.skippedBytes() + end - start, last.escapeBytes() + escapeBytes));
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
