package io.headgate.server.request;

import io.netty.buffer.ByteBuf;
import java.io.InputStream;
import java.util.List;

/**
 * A JSON body with the parts left out of which only the length matters. They are nearly all of a large body, and
 * finding their ends is many times quicker than parsing them. Jackson reads the rest, and the provider judges what was
 * left out.
 */
final class Outline extends InputStream {
    private final ByteBuf body;
    private final List<Cut> cuts;
    private int position;
    private int nextToRead;
    private int nextToMap;
    private Cut lastMapped = Cut.ORIGIN;

    /** Borrows {@code body}. */
    Outline(ByteBuf body, List<Cut> cuts) {
        this.body = body;
        this.cuts = cuts;
    }

    boolean hasCutsLeft() {
        return nextToMap < cuts.size();
    }

    /** Whether a part that is left out starts here. The offset must follow the last that was mapped. */
    boolean isCutAt(int bodyOffset) {
        return hasCutsLeft() && cuts.get(nextToMap).start() == bodyOffset;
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
