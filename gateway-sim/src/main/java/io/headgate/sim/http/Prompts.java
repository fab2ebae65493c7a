package io.headgate.sim.http;

import io.headgate.core.call.CallSize;
import io.headgate.core.provider.Api;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.SimCall;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Carries a call's {@link Work} in an ordinary request body, so that it passes through any gateway. */
final class Prompts {
    private static final int BYTES_PER_TOKEN = 4;
    private static final long DEFAULT_OUTPUT_TOKENS = 16;
    private static final Pattern WISH = Pattern.compile("^Reply with (\\d{1,6}) tokens\\.");
    private static final List<String> PROMPT_FIELDS = List.of("messages", "input", "prompt", "system", "instructions");
    private static final List<String> CAP_FIELDS = List.of("max_tokens", "max_completion_tokens", "max_output_tokens");

    private Prompts() {}

    static String write(SimCall call) {
        Work work = call.work();
        String wish = "Reply with " + work.outputTokens() + " tokens.";
        String prompt = wish + " the".repeat((int) Math.max(0, work.promptTokens() - wish.length() / BYTES_PER_TOKEN));
        ObjectNode body = JsonNodeFactory.instance.objectNode().put("model", call.model());
        switch (call.api()) {
            case CHAT, MESSAGES ->
                body.putArray("messages").addObject().put("role", "user").put("content", prompt);
            case COMPLETIONS -> body.put("prompt", prompt);
            default -> body.put("input", prompt);
        }
        if (work.maxTokens() != CallSize.NO_CAP) {
            body.put(call.api() == Api.RESPONSES ? "max_output_tokens" : "max_tokens", work.maxTokens());
        }
        if (work.streamed()) {
            body.put("stream", true);
        }
        return body.toString();
    }

    static Work read(Api api, JsonNode body) {
        List<String> texts = new ArrayList<>();
        PROMPT_FIELDS.forEach(field -> collectText(body.path(field), texts));
        long bytes = 0;
        long output = DEFAULT_OUTPUT_TOKENS;
        for (String text : texts) {
            bytes += ByteBufUtil.utf8Bytes(text);
            Matcher wish = WISH.matcher(text);
            if (wish.lookingAt()) {
                output = Long.parseLong(wish.group(1));
            }
        }
        long cap = CAP_FIELDS.stream()
                .mapToLong(field -> body.path(field).asLong(CallSize.NO_CAP))
                .reduce(CallSize.NO_CAP, Math::max);
        boolean generates = api != Api.EMBEDDINGS;
        return new Work(
                bytes / BYTES_PER_TOKEN,
                cap,
                generates ? output : 0,
                generates && body.path("stream").asBoolean(false));
    }

    private static void collectText(JsonNode node, List<String> texts) {
        if (node.isString()) {
            texts.add(node.stringValue());
        } else if (node.isArray()) {
            node.forEach(element -> collectText(element, texts));
        } else if (node.isObject()) {
            collectText(node.path("content"), texts);
            collectText(node.path("text"), texts);
        }
    }
}
