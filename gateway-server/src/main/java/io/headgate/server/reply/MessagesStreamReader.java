package io.headgate.server.reply;

import io.headgate.core.provider.Api;

/** Anthropic's Messages streams. */
final class MessagesStreamReader extends TypedStreamReader {
    MessagesStreamReader() {
        super(Api.MESSAGES, "content_block_delta");
    }

    @Override
    Kind readTyped(String type, byte[] json) {
        if (type.equals("message_start") || type.equals("message_delta")) {
            tally.readLast(json, 0, json.length);
        }
        return switch (type) {
            case "message_start", "content_block_start", "ping" -> Kind.FILLER;
            case "message_stop" -> Kind.END;
            default -> Kind.CONTENT;
        };
    }
}
