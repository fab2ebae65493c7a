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
            "{\"input\":[{\"type\":\"input_image\",\"image_url\":\"~\"},{\"id\":\"i\"},1.5e3],\"stream_options\":{}}");

    private static final int CAP = 100;
    private static final List<String> CAPS = List.of("max_tokens", "max_completion_tokens");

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
        JsonNode tree = parse(body);
        Inspection inspection;
        try {
            inspection = Bodies.inspect("/v1/chat/completions", "application/json", body);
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
            checkSplice(object, parse(Bodies.rewrite(inspection, body, new Rewrite("n\"ew", CAP, "max_tokens", true))));
        } else {
            assertThat(body.length).as("invalid JSON was accepted").isGreaterThan(ALWAYS_READ_BYTES);
        }
    }

    private static void checkSplice(ObjectNode sent, JsonNode spliced) {
        assertThat(CAPS).anyMatch(spliced::hasNonNull);
        for (String name : CAPS) {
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
