package io.headgate.server.provider;

import io.headgate.core.provider.ErrorBody;
import io.headgate.server.wire.Json;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamContext;

/**
 * Finds the error in any of the envelopes that providers use: under "error", under "response" or a choice, at the top
 * level, as a bare string, or any of those inside an array.
 */
public final class ErrorBodies {
    private static final int MAX_TEXT_CHARS = 2_000;
    private static final int MAX_FIELDS = 64;

    /** Where the error's own fields stand: within these objects and no others. */
    private static final Set<String> ENVELOPES = Set.of("error", "response", "choices");

    private final Map<String, String> nested = new HashMap<>();
    private final Map<String, String> topLevel = new HashMap<>();
    private final Map<String, String> details = new HashMap<>();

    private ErrorBodies() {}

    /** Never throws. A body that is not JSON is its own message; one that is cut short gives what came before. */
    public static ErrorBody parse(byte[] bodyOrEventData) {
        ErrorBodies found = new ErrorBodies();
        try (JsonParser parser = Json.parser(bodyOrEventData, 0, bodyOrEventData.length)) {
            found.scan(parser);
        } catch (JacksonException malformed) {
            if (found.nested.isEmpty() && found.topLevel.isEmpty()) {
                int length = Math.min(bodyOrEventData.length, MAX_TEXT_CHARS);
                String text = new String(bodyOrEventData, 0, length, StandardCharsets.UTF_8);
                return new ErrorBody("", "", text.strip(), Map.of());
            }
        }
        return found.toErrorBody();
    }

    private void scan(JsonParser parser) {
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            String name = parser.currentName();
            if (name == null || token == JsonToken.PROPERTY_NAME || token == JsonToken.VALUE_NULL) {
                continue;
            }
            boolean inError = enclosedBy(parser.streamReadContext().getParent(), "error");
            if (token.isScalarValue()) {
                record(parser, name.toLowerCase(Locale.ROOT), inError);
            } else if (token.isStructStart() && !inError && !ENVELOPES.contains(name)) {
                // A failed response repeats the caller's tools and metadata, which must not pass for the error.
                parser.skipChildren();
            }
        }
    }

    private void record(JsonParser parser, String name, boolean inError) {
        TokenStreamContext parent = parser.streamReadContext().getParent();
        String holder = parent == null ? null : parent.currentName();
        if (inError) {
            add(details, name, parser.getString());
        }
        if ("error".equals(holder)) {
            add(nested, name, parser.getString());
        } else if (holder == null && !inError) {
            add(topLevel, name, parser.getString());
        }
    }

    private ErrorBody toErrorBody() {
        Map<String, String> fields = nested.isEmpty() ? topLevel : nested;
        return new ErrorBody(
                first(fields, "type", "status"),
                first(fields, "code"),
                first(fields, "message", "error", "detail"),
                Map.copyOf(details));
    }

    private static boolean enclosedBy(TokenStreamContext innermost, String name) {
        for (TokenStreamContext context = innermost; context != null; context = context.getParent()) {
            if (name.equals(context.currentName())) {
                return true;
            }
        }
        return false;
    }

    private static void add(Map<String, String> fields, String name, String value) {
        if (fields.size() < MAX_FIELDS) {
            String joined = fields.containsKey(name) ? fields.get(name) + " " + value : value;
            fields.put(name, joined.substring(0, Math.min(joined.length(), MAX_TEXT_CHARS)));
        }
    }

    private static String first(Map<String, String> fields, String... names) {
        for (String name : names) {
            String value = fields.get(name);
            if (value != null) {
                return value;
            }
        }
        return "";
    }
}
