package io.headgate.sim.http;

import io.headgate.core.provider.Api;
import io.headgate.core.provider.Dialect;
import io.headgate.sim.provider.Answer;
import java.util.concurrent.ThreadLocalRandom;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** One API's replies to one call, as text. The official SDKs accept them. */
abstract sealed class Wire permits CompletionWire, ResponsesWire, MessagesWire, EmbeddingsWire {
    private static final String[] WORDS = {"This", " is", " a", " simulated", " reply", " from", " Headgate", ". "};

    final String id;
    final JsonNode request;
    final long inputTokens;
    final long outputTokens;
    final long createdSeconds = System.currentTimeMillis() / 1000;

    Wire(JsonNode request, Answer.Accepted call) {
        this.id = Long.toHexString(ThreadLocalRandom.current().nextLong());
        this.request = request;
        inputTokens = call.inputTokens();
        outputTokens = call.work().outputTokens();
    }

    static Wire of(Api api, JsonNode request, Answer.Accepted call) {
        return switch (api) {
            case RESPONSES -> new ResponsesWire(request, call);
            case MESSAGES -> new MessagesWire(request, call);
            case EMBEDDINGS -> new EmbeddingsWire(request, call);
            default -> new CompletionWire(request, call, api == Api.CHAT);
        };
    }

    static String error(Dialect dialect, Answer.Rejected error) {
        ObjectNode envelope = JsonNodeFactory.instance.objectNode();
        if (dialect == Dialect.ANTHROPIC) {
            envelope.put("type", "error");
        }
        ObjectNode fields =
                envelope.putObject("error").put("type", error.type()).put("message", error.message());
        if (dialect == Dialect.OPENAI) {
            fields.putNull("param").put("code", error.code().isEmpty() ? null : error.code());
        }
        return envelope.toString();
    }

    /** The output from one token up to another. It needs no escaping. */
    static String text(long fromToken, long toToken) {
        StringBuilder text = new StringBuilder();
        for (long token = fromToken; token < toToken; token++) {
            text.append(WORDS[(int) (token % WORDS.length)]);
        }
        return text.toString();
    }

    /** An event whose data starts with its type; {@code fields} are the members that follow. */
    static String event(String type, String fields) {
        return "event: " + type + "\ndata: {\"type\":\"" + type + "\"" + (fields.isEmpty() ? "" : ",") + fields
                + "}\n\n";
    }

    /** As a JSON string. */
    String model() {
        return StringNode.valueOf(request.path("model").asString("")).toString();
    }

    /** The body of a reply that is not streamed. */
    abstract String whole();

    /** The events before the first token. */
    String opening() {
        return "";
    }

    String delta(String text) {
        return "";
    }

    /** The events after the last token. */
    String closing() {
        return "";
    }
}
