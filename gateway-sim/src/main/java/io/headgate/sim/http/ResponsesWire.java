package io.headgate.sim.http;

import io.headgate.sim.provider.Answer;
import tools.jackson.databind.JsonNode;

final class ResponsesWire extends Wire {
    private int sequence;

    ResponsesWire(JsonNode request, Answer.Accepted call) {
        super(request, call);
    }

    @Override
    String whole() {
        String usage = """
                {"input_tokens":%s,"input_tokens_details":{"cached_tokens":0,"cache_write_tokens":0},\
                "output_tokens":%s,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":%s}""".formatted(inputTokens, outputTokens, inputTokens + outputTokens);
        return response("completed", finishedItem(), usage);
    }

    @Override
    String opening() {
        return numbered("response.created", "\"response\":" + response("in_progress", "", "null"))
                + numbered("response.output_item.added", "\"output_index\":0,\"item\":" + item("in_progress", ""))
                + inPart("response.content_part.added", "\"part\":" + part(""));
    }

    @Override
    String delta(String text) {
        return inPart("response.output_text.delta", "\"delta\":\"" + text + "\",\"logprobs\":[]");
    }

    @Override
    String closing() {
        String text = text(0, outputTokens);
        return inPart("response.output_text.done", "\"text\":\"" + text + "\",\"logprobs\":[]")
                + inPart("response.content_part.done", "\"part\":" + part(text))
                + numbered("response.output_item.done", "\"output_index\":0,\"item\":" + finishedItem())
                + numbered("response.completed", "\"response\":" + whole());
    }

    private String response(String status, String output, String usage) {
        return """
                {"id":"resp_%s","object":"response","created_at":%s,"status":"%s","error":null,\
                "incomplete_details":null,"instructions":null,"metadata":{},"model":%s,"output":[%s],\
                "parallel_tool_calls":true,"temperature":1,"tool_choice":"auto","tools":[],"top_p":1,"usage":%s}""".formatted(id, createdSeconds, status, model(), output, usage);
    }

    private String finishedItem() {
        return item("completed", part(text(0, outputTokens)));
    }

    private String item(String status, String content) {
        return "{\"id\":\"msg_" + id + "\",\"type\":\"message\",\"status\":\"" + status
                + "\",\"role\":\"assistant\",\"content\":[" + content + "]}";
    }

    private static String part(String text) {
        return "{\"type\":\"output_text\",\"text\":\"" + text + "\",\"annotations\":[]}";
    }

    private String inPart(String type, String fields) {
        return numbered(type, "\"item_id\":\"msg_" + id + "\",\"output_index\":0,\"content_index\":0," + fields);
    }

    private String numbered(String type, String fields) {
        return event(type, "\"sequence_number\":" + sequence++ + "," + fields);
    }
}
