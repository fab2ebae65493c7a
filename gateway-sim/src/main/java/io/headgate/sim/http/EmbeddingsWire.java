package io.headgate.sim.http;

import io.headgate.sim.provider.Answer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Gives every input the vector (1, 0, 0). It is never streamed. */
final class EmbeddingsWire extends Wire {
    private static final String AS_FLOATS = "[1.0,0.0,0.0]";
    private static final String AS_BASE64 = "\"AACAPwAAAAAAAAAA\"";

    EmbeddingsWire(JsonNode request, Answer.Accepted call) {
        super(request, call);
    }

    @Override
    String whole() {
        String vector = request.path("encoding_format").asString("").equals("base64") ? AS_BASE64 : AS_FLOATS;
        String data = IntStream.range(0, Math.max(1, request.path("input").size()))
                .mapToObj(index -> "{\"object\":\"embedding\",\"index\":" + index + ",\"embedding\":" + vector + "}")
                .collect(Collectors.joining(","));
        return """
                {"object":"list","data":[%s],"model":%s,"usage":{"prompt_tokens":%s,"total_tokens":%s}}""".formatted(data, model(), inputTokens, inputTokens);
    }
}
