package io.headgate.sim.http;

import io.headgate.sim.provider.Answer;
import tools.jackson.databind.JsonNode;

/** Chat completions, and the older completions. */
final class CompletionWire extends Wire {
    private final boolean chat;

    CompletionWire(JsonNode request, Answer.Accepted call, boolean chat) {
        super(request, call);
        this.chat = chat;
    }

    @Override
    String whole() {
        String text = text(0, outputTokens);
        String content = chat
                ? "\"message\":{\"role\":\"assistant\",\"content\":\"" + text + "\",\"refusal\":null}"
                : "\"text\":\"" + text + "\"";
        return envelope("chat.completion", choice(content, "\"stop\"") + usage());
    }

    @Override
    String opening() {
        return chat ? chunk(choice("\"delta\":{\"role\":\"assistant\",\"content\":\"\"}", "null")) : "";
    }

    @Override
    String delta(String text) {
        return chunk(choice(chat ? "\"delta\":{\"content\":\"" + text + "\"}" : "\"text\":\"" + text + "\"", "null"));
    }

    @Override
    String closing() {
        boolean withUsage = request.at("/stream_options/include_usage").asBoolean(false);
        return chunk(choice(chat ? "\"delta\":{}" : "\"text\":\"\"", "\"stop\""))
                + (withUsage ? chunk("[]" + usage()) : "")
                + "data: [DONE]\n\n";
    }

    private static String choice(String content, String finishReason) {
        return "[{\"index\":0," + content + ",\"logprobs\":null,\"finish_reason\":" + finishReason + "}]";
    }

    private String usage() {
        return ",\"usage\":{\"prompt_tokens\":" + inputTokens + ",\"completion_tokens\":" + outputTokens
                + ",\"total_tokens\":" + (inputTokens + outputTokens) + "}";
    }

    private String chunk(String choices) {
        return "data: " + envelope("chat.completion.chunk", choices) + "\n\n";
    }

    private String envelope(String chatObject, String choices) {
        return "{\"id\":\"" + (chat ? "chatcmpl-" : "cmpl-") + id + "\",\"object\":\""
                + (chat ? chatObject : "text_completion") + "\",\"created\":" + createdSeconds + ",\"model\":" + model()
                + ",\"choices\":" + choices + "}";
    }
}
