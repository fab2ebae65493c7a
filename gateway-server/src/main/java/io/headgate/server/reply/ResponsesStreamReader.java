package io.headgate.server.reply;

import io.headgate.core.provider.Api;
import io.headgate.server.wire.ByteSearch;
import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;

/** OpenAI's Responses streams. */
final class ResponsesStreamReader extends TypedStreamReader {
    private static final byte[] DONE = Bytes.ascii(".done");

    private final ResponseIds.Sink ids;
    private boolean hasEarlierItems;
    private boolean inMessage;

    ResponsesStreamReader(Api api, ResponseIds.Sink ids) {
        super(api, ".delta");
        this.ids = ids;
    }

    @Override
    Kind readTyped(String type, byte[] json) {
        return switch (type) {
            case "response.created" -> withIds(json, Kind.FILLER);
            case "response.output_item.done" -> {
                hasEarlierItems = true;
                yield withIds(json, Kind.CONTENT);
            }
            case "response.completed", "response.incomplete", "response.cancelled", "response.done" -> {
                tally.readLast(json, 0, json.length);
                yield withIds(json, Kind.END);
            }
            case "response.content_part.added" -> {
                inMessage = true;
                yield Kind.FILLER;
            }
            case "response.failed" -> {
                tally.readLast(json, 0, json.length);
                markEnded();
                yield Kind.ERROR;
            }
            case "response.queued", "response.in_progress", "response.output_item.added", "keepalive", "ping" ->
                Kind.FILLER;
            default -> Kind.CONTENT;
        };
    }

    /**
     * A model that reasons opens with a reasoning item, and its items' encrypted content stands in mid-stream events.
     */
    @Override
    public int firstUnskippable(ByteBuf events, int from, int to) {
        int done = inMessage && !hasEarlierItems ? -1 : ByteSearch.indexOf(events, DONE, from, to);
        return done < 0 ? to : done;
    }

    private Kind withIds(byte[] json, Kind kind) {
        ResponseIds.read(json, ids);
        return kind;
    }
}
