package io.headgate.admin.api;

import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a route is told of a request.
 *
 * @param name what stood for the path's variable, decoded; empty when it has none
 * @param caller the peer's address, for the log
 */
record Request(String name, Map<String, List<String>> query, String caller) {

    @Nullable
    String parameter(String key) {
        List<String> values = query.get(key);
        return values == null ? null : values.getFirst();
    }

    long count(String key, long absent) {
        String text = parameter(key);
        if (text == null) {
            return absent;
        }
        if (!text.matches("\\d{1,18}")) {
            throw new ApiException(
                    HttpResponseStatus.BAD_REQUEST, key + " must be a whole number, not \"" + text + "\".");
        }
        return Long.parseLong(text);
    }

    boolean flag(String key) {
        String text = requireNonNullElse(parameter(key), "false");
        if (!text.equals("true") && !text.equals("false")) {
            throw new ApiException(
                    HttpResponseStatus.BAD_REQUEST, key + " must be true or false, not \"" + text + "\".");
        }
        return text.equals("true");
    }
}
