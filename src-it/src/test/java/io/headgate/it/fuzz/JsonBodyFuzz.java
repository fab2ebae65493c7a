package io.headgate.it.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.server.request.Inspection;
import io.headgate.server.request.RefusedException;
import io.headgate.server.request.Rewrite;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** The inspector reads what Jackson's tree holds, and its splice makes the same change as an edit of that tree. */
public final class JsonBodyFuzz {
    /** A tilde stands for more than the inspector parses of a value, and a caret for nearly one parser buffer. */
    static final List<String> SEEDS = List.of(
            "{\"model\":\"m\",\"stream\":false,\"max_tokens\":500,\"n\":2}",
            "{\"messages\":[{\"role\":\"user\",\"content\":\"~\\\"\\u00e9\u4f60~\\\\\"}] , \"model\" : \"m\"^}",
            "{^\"stream\":true,\"stream_options\":{\"x\":\"~\",\"include_usage\":false},\"max_completion_tokens\":null}",
            "{\"messages\":[^{},{},{},{},{\"content\":\"~\"},{\"role\":\"user\"},{\"content\":[]},{},\"~\",{}],\"model\":\"m\"}",
            "{\"tools\":[{\"~\":1}],\"mod\\u0065l\":null,\"stream_options\":null,\"conversation\":{\"id\":\"c\"}}",
            "{\"input\":[{\"type\":\"input_image\",\"image_url\":\"~\"},{\"id\":\"i\"},1.5e3],\"stream_options\":{}}",
            "{\"input\":[{\"type\":\"reasoning\",\"encrypted_content\":\"~\"},{\"type\":\"item_reference\",\"id\":\"i\"}],"
                    + "\"previous_response_id\":\"r\",\"tools\":[{\"vector_store_ids\":[\"v\"]}],\"max_output_tokens\":500}",
            "{\"system\":\"s\",\"messages\":[{\"content\":[{\"type\":\"image\",\"source\":{\"data\":\"~\"}}]}],"
                    + "\"thinking\":{\"budget_tokens\":5000},\"max_tokens\":0}",
            "{\"prompt\":[[1,2],[3]],\"best_of\":\"2\",\"documents\":[{\"file_id\":\"f\"}],\"images\":[{\"file_id\":\"f\"}]}");

    private static final int CAP = 100;
    private static final IntNode LEAST_THINKING_TOKENS = IntNode.valueOf(1024);

    /** The first of an API's caps is the one that is added to a body with none. */
    private record Endpoint(String path, List<String> caps) {}

    private static final List<Endpoint> ENDPOINTS = List.of(
            new Endpoint("/v1/chat/completions", List.of("max_tokens", "max_completion_tokens")),
            new Endpoint("/v1/responses", List.of("max_output_tokens")),
            new Endpoint("/v1/messages", List.of("max_tokens")),
            new Endpoint("/v1/completions", List.of("max_tokens")),
            new Endpoint("/v1/embeddings", List.of()),
            new Endpoint("/v1/rerank", List.of()),
            new Endpoint("/v1/images/edits", List.of()));

    /** A longer value is only skimmed, and left for the provider to judge. */
    private static final int ALWAYS_READ_BYTES = 512;

    private static final JsonMapper TREES = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CHARSET_DETECTION)
                    .build())
            .build();

    private JsonBodyFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        byte[] body = new String(input, ISO_8859_1)
                .replace("~", "x".repeat(513))
                .replace("^", " ".repeat(7950))
                .getBytes(ISO_8859_1);
        ENDPOINTS.forEach(endpoint -> check(endpoint, body));
    }

    private static void check(Endpoint endpoint, byte[] body) {
        JsonNode tree = parse(body);
        Inspection inspection;
        try {
            inspection = Bodies.inspect(endpoint.path(), "application/json", body);
        } catch (RefusedException e) {
            assertThat(e.refusal().status()).isEqualTo(400);
            if (tree.isObject()) {
                assertThat(e.getMessage()).doesNotContain("not valid JSON near", "JSON object");
            }
            return;
        }
        if (tree instanceof ObjectNode object) {
            assertThat(inspection.model()).isEqualTo(object.path("model").asString(""));
            assertThat(inspection.streamed())
                    .isEqualTo(object.path("stream").asString("").equalsIgnoreCase("true"));
            assertThat(inspection.size(CAP).promptTokens()).isNotNegative();
            String capField = endpoint.caps().stream().findFirst().orElse("");
            byte[] spliced = Bodies.rewrite(inspection, body, new Rewrite("n\"ew", CAP, capField, true));
            checkSplice(endpoint.caps(), object, parse(spliced));
        } else {
            assertThat(body.length).as("invalid JSON was accepted").isGreaterThan(ALWAYS_READ_BYTES);
        }
    }

    private static void checkSplice(List<String> caps, ObjectNode sent, JsonNode spliced) {
        if (!caps.isEmpty()) {
            assertThat(caps).anyMatch(spliced::hasNonNull);
            if (sent.get("thinking") instanceof ObjectNode thinking
                    && spliced.at("/thinking/budget_tokens").equals(LEAST_THINKING_TOKENS)) {
                thinking.set("budget_tokens", LEAST_THINKING_TOKENS);
            }
        }
        for (String name : caps) {
            JsonNode cap = spliced.path(name);
            assertThat(!spliced.hasNonNull(name)
                            || (cap.isNumber() && cap.asDouble(-1) >= 0 && cap.asLong(Long.MAX_VALUE) <= CAP))
                    .as("%s is within the cap: %s", name, cap)
                    .isTrue();
            if (cap.isInt() && cap.intValue() == CAP) {
                sent.set(name, cap);
            }
        }
        ObjectNode options =
                sent.get("stream_options") instanceof ObjectNode given ? given : sent.putObject("stream_options");
        options.put("include_usage", true);
        assertThat((Object) spliced).isEqualTo(sent.put("model", "n\"ew"));
    }

    private static JsonNode parse(byte[] json) {
        try {
            return TREES.readTree(json);
        } catch (JacksonException _) {
            return MissingNode.getInstance();
        }
    }
}
