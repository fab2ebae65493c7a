package io.headgate.server.reply;

import io.headgate.core.provider.Api;
import io.headgate.server.wire.ByteSearch;
import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;

/** OpenAI's Responses streams. */
final class ResponsesStreamReader extends TypedStreamReader {
    private static final byte[] DONE = Bytes.ascii(".done");
    private static final byte[] ITEM_ID = Bytes.ascii("\"item_id\":");
    /** More than a delta takes. */
    private static final int PROBE_BYTES = 512;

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
        if (inMessage && !hasEarlierItems) {
            return to;
        }
        int probeEnd = Math.min(to, from + PROBE_BYTES);
        int done = ByteSearch.indexOf(events, DONE, from, probeEnd);
        if (done < 0) {
            done = ByteSearch.indexOf(events, DONE, laterInSameItem(events, from, probeEnd, to), to);
        }
        return done < 0 ? to : done;
    }

    /**
     * Items are written one after another, so none ends between two mentions of the same one. Returns a late mention of
     * the item that the probe names, or else {@code from}.
     */
    private static int laterInSameItem(ByteBuf events, int from, int probeEnd, int to) {
        int key = ByteSearch.indexOf(events, ITEM_ID, from, probeEnd);
        int comma = key < 0 ? -1 : events.indexOf(key, probeEnd, (byte) ',');
        if (comma < 0) {
            return from;
        }
        byte[] mention = ByteBufUtil.getBytes(events, key, comma + 1 - key);
        for (int back = PROBE_BYTES; back < to - from; back *= 2) {
            int found = ByteSearch.indexOf(events, mention, to - back, to - back + PROBE_BYTES);
            if (found >= 0) {
                return found;
            }
        }
        return from;
    }

    private Kind withIds(byte[] json, Kind kind) {
        ResponseIds.read(json, ids);
        return kind;
    }
}
