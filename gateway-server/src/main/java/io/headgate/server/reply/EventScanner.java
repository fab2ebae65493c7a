package io.headgate.server.reply;

import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/** Splits a server-sent event stream into whole events, wherever its chunks happen to end. Not thread-safe. */
public final class EventScanner {
    /** Receives an event with its closing blank line. The bytes are valid only during the call. */
    public interface Sink {
        void event(byte[] bytes, int start, int end);
    }

    private static final byte[] NOTHING = new byte[0];

    private final Sink sink;
    private byte[] partial = NOTHING;
    private int partialBytes;

    /** The caller bounds {@link #unfinishedBytes}. */
    public EventScanner(Sink sink) {
        this.sink = sink;
    }

    public void feed(byte[] bytes, int length) {
        feedUntil(() -> false, bytes, length);
    }

    /** Stops after the first event that leaves {@code enough} true. Returns how many of the bytes it took. */
    public int feedUntil(BooleanSupplier enough, byte[] bytes, int length) {
        int scanned = partialBytes;
        if (scanned > 0) {
            keep(bytes, 0, length);
        }
        byte[] events = scanned > 0 ? partial : bytes;
        int end = scanned + length;
        int start = 0;
        for (int eventEnd = scanned; (eventEnd = eventEnd(events, start, eventEnd, end)) >= 0; start = eventEnd) {
            // Starting afresh lets a large event's array go, which matters with thousands of open streams.
            partial = NOTHING;
            partialBytes = 0;
            sink.event(events, start, eventEnd);
            if (enough.getAsBoolean()) {
                return eventEnd - scanned;
            }
        }
        if (partialBytes == 0) {
            keep(events, start, end);
        }
        return length;
    }

    /** What has arrived of an event that is not finished. */
    public byte[] unfinished() {
        return Arrays.copyOf(partial, partialBytes);
    }

    public int unfinishedBytes() {
        return partialBytes;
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

    /** Where the event that starts at {@code start} ends, given that this is past {@code from}, or -1. */
    private static int eventEnd(byte[] bytes, int start, int from, int to) {
        for (int at = from; (at = Bytes.indexOf(bytes, at, to, '\n')) >= 0; at++) {
            if (endsBlankLine(bytes, start, at)) {
                return at + 1;
            }
            if (at + 1 < to && bytes[at + 1] == '\n') {
                return at + 2;
            }
        }
        return -1;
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
