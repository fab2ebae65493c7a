package io.headgate.server.reply;

import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;

/** Splits a server-sent event stream into whole events, wherever its chunks happen to end. Not thread-safe. */
public final class EventScanner {
    /** Receives an event with its closing blank line. The bytes are valid only during the call. */
    public interface Sink {
        void event(byte[] bytes, int start, int end);
    }

    private static final byte[] NOTHING = new byte[0];

    private final int maxEventBytes;
    private final Sink sink;
    private byte[] partial = NOTHING;
    private int partialBytes;

    public EventScanner(int maxEventBytes, Sink sink) {
        this.maxEventBytes = maxEventBytes;
        this.sink = sink;
    }

    /** Returns false when an unfinished event has outgrown the limit. */
    public boolean feed(byte[] bytes, int length) {
        if (partialBytes == 0) {
            keep(bytes, emitEvents(bytes, 0, length), length);
        } else {
            int scanned = partialBytes;
            keep(bytes, 0, length);
            byte[] joined = partial;
            int joinedBytes = partialBytes;
            int rest = emitEvents(joined, scanned, joinedBytes);
            if (rest > 0) {
                // Starting afresh lets a large event's array go, which matters with thousands of open streams.
                partial = NOTHING;
                partialBytes = 0;
                keep(joined, rest, joinedBytes);
            }
        }
        return partialBytes <= maxEventBytes;
    }

    /** What has arrived of an event that is not finished. */
    public byte[] unfinished() {
        return Arrays.copyOf(partial, partialBytes);
    }

    public int unfinishedBytes() {
        return partialBytes;
    }

    /** Starts afresh at an event's boundary, and returns what was unfinished. */
    public byte[] reset() {
        byte[] rest = unfinished();
        partial = NOTHING;
        partialBytes = 0;
        return rest;
    }

    /** The end of the last event that closes within the range, or -1. The caller still owns {@code bytes}. */
    public static int lastBoundary(ByteBuf bytes, int from, int to) {
        for (int at = to; (at = bytes.indexOf(at, from, (byte) '\n')) >= from + 2; ) {
            if (bytes.getByte(bytes.getByte(at - 1) == '\r' ? at - 2 : at - 1) == '\n') {
                return at + 1;
            }
        }
        return -1;
    }

    /** The first event starts at 0. Returns where the unfinished rest starts. */
    private int emitEvents(byte[] bytes, int from, int to) {
        int start = 0;
        for (int at = from; (at = Bytes.indexOf(bytes, at, to, '\n')) >= 0; at++) {
            if (at + 1 < to && bytes[at + 1] == '\n' && !endsBlankLine(bytes, start, at)) {
                at++;
            }
            if (endsBlankLine(bytes, start, at)) {
                sink.event(bytes, start, at + 1);
                start = at + 1;
            }
        }
        return start;
    }

    private static boolean endsBlankLine(byte[] bytes, int eventStart, int lineFeed) {
        int lineEnd = lineFeed > eventStart && bytes[lineFeed - 1] == '\r' ? lineFeed - 1 : lineFeed;
        return lineEnd == eventStart || bytes[lineEnd - 1] == '\n';
    }

    private void keep(byte[] bytes, int from, int to) {
        int needed = partialBytes + to - from;
        if (needed > partial.length) {
            partial = Arrays.copyOf(partial, Math.max(needed, partial.length + partial.length / 2));
        }
        System.arraycopy(bytes, from, partial, partialBytes, to - from);
        partialBytes = needed;
    }
}
