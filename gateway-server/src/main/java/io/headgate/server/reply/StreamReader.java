package io.headgate.server.reply;

import static io.headgate.server.wire.TextSize.BYTES_PER_TOKEN;

import io.headgate.core.call.Usage;
import io.headgate.core.provider.Api;
import io.netty.buffer.ByteBuf;

/** Follows one provider stream, event by event. Not thread-safe. */
public abstract sealed class StreamReader permits ChatStreamReader, TypedStreamReader, PlainStreamReader {
    public enum Kind {
        /** A comment or blank line. */
        COMMENT,
        /** An event with nothing in it yet: an opening, a ping, an empty delta. */
        FILLER,
        CONTENT,
        /** A chat chunk that holds usage and no choices. */
        USAGE_ONLY,
        ERROR,
        /** The terminal event. */
        END
    }

    final UsageTally tally;
    private boolean ended;
    private long deltas;
    private long deltaBytes;
    private long envelopeBytes;

    StreamReader(Api api) {
        tally = new UsageTally(api);
    }

    /** {@code ids} is told of each response id, item id and piece of encrypted reasoning, before it is relayed. */
    public static StreamReader of(Api api, ResponseIds.Sink ids) {
        return switch (api) {
            case CHAT, COMPLETIONS -> new ChatStreamReader(api);
            case MESSAGES -> new MessagesStreamReader();
            case RESPONSES, RESPONSES_UTILITY -> new ResponsesStreamReader(api, ids);
            default -> new PlainStreamReader(api);
        };
    }

    public final Kind read(byte[] bytes, int start, int end) {
        int data = EventFields.dataOffset(bytes, start, end);
        Kind kind = data < 0 ? Kind.COMMENT : readData(bytes, start, data, end);
        ended |= kind == Kind.END;
        return kind;
    }

    abstract Kind readData(byte[] bytes, int start, int data, int end);

    /** An event's data, for reading an error out of it. */
    public static byte[] dataOf(byte[] bytes, int start, int end) {
        return EventFields.data(bytes, start, end);
    }

    /** Whether the terminal event has been seen. */
    public final boolean ended() {
        return ended;
    }

    final void markEnded() {
        ended = true;
    }

    /** Whether the answer is whole, given that the provider ended its HTTP response in good order. */
    public boolean wholeAtCleanEnd() {
        return ended;
    }

    /** The usage so far. Output that the provider has not reported is estimated from the deltas' sizes. */
    public final Usage usage(long estimatedInput, boolean whole) {
        long textBytes = deltaBytes - deltas * envelopeBytes;
        return tally.usage(estimatedInput, Math.max(deltas, textBytes / BYTES_PER_TOKEN), whole);
    }

    final boolean sawDelta() {
        return deltas > 0;
    }

    /** The first delta is measured, which shows how much of each later one is envelope. */
    final void countFirstDelta(int eventBytes, long textBytes) {
        envelopeBytes = eventBytes - textBytes;
        countDelta(eventBytes);
    }

    final void countDelta(int eventBytes) {
        deltas++;
        deltaBytes += eventBytes;
    }

    /**
     * Whether a run of events may go unread, provided that the last events of the same read are not skipped. Once
     * content flows, all that the gateway still needs (usage, an error, the terminal event) comes at the very end of a
     * stream.
     */
    public final boolean maySkip() {
        return sawDelta() && !ended;
    }

    /** Where in the range an event lies that must be read all the same, or else {@code to}. */
    public int firstUnskippable(ByteBuf events, int from, int to) {
        return to;
    }

    /** Counts unread events as deltas of the usual size. */
    public final void skipped(int bytes) {
        deltas += bytes * deltas / deltaBytes;
        deltaBytes += bytes;
    }
}
