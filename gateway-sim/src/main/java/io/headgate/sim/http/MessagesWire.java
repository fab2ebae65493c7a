package io.headgate.sim.http;

import io.headgate.sim.provider.Answer;
import tools.jackson.databind.JsonNode;

/** Anthropic's Messages API. */
final class MessagesWire extends Wire {
    MessagesWire(JsonNode request, Answer.Accepted call) {
        super(request, call);
    }

    @Override
    String whole() {
        return message(block(text(0, outputTokens)), "\"end_turn\"", outputTokens);
    }

    @Override
    String opening() {
        return event("message_start", "\"message\":" + message("", "null", 1))
                + event("content_block_start", "\"index\":0,\"content_block\":" + block(""));
    }

    @Override
    String delta(String text) {
        return event(
                "content_block_delta", "\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"" + text + "\"}");
    }

    @Override
    String closing() {
        String stop = "\"delta\":{\"stop_reason\":\"end_turn\",\"stop_sequence\":null},";
        return event("content_block_stop", "\"index\":0")
                + event("message_delta", stop + usage(outputTokens))
                + event("message_stop", "");
    }

    private String message(String content, String stopReason, long output) {
        return """
                {"id":"msg_%s","type":"message","role":"assistant","model":%s,"content":[%s],\
                "stop_reason":%s,"stop_sequence":null,%s}""".formatted(id, model(), content, stopReason, usage(output));
    }

    private String usage(long output) {
        return "\"usage\":{\"input_tokens\":" + inputTokens
                + ",\"cache_creation_input_tokens\":0,\"cache_read_input_tokens\":0,\"output_tokens\":" + output + "}";
    }

    private static String block(String text) {
        return "{\"type\":\"text\",\"text\":\"" + text + "\"}";
    }
}
