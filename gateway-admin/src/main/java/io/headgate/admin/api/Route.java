package io.headgate.admin.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpMethod;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One method and path. A path may end in, or hold, one variable segment such as {@code {name}}. */
public final class Route {
    final HttpMethod method;
    final String path;
    final Function<Request, CompletableFuture<Reply>> handler;
    private final List<String> segments;

    private Route(HttpMethod method, String path, Function<Request, CompletableFuture<Reply>> handler) {
        this.method = method;
        this.path = path;
        this.handler = handler;
        this.segments = segmentsOf(path);
    }

    static Route get(String path, Function<Request, Reply> handler) {
        return new Route(HttpMethod.GET, path, handler.andThen(CompletableFuture::completedFuture));
    }

    static Route post(String path, Function<Request, CompletableFuture<Reply>> handler) {
        return new Route(HttpMethod.POST, path, handler);
    }

    /** Splits before it decodes, so that an escaped slash stays part of a name. */
    static List<String> segmentsOf(String rawPath) {
        return Arrays.stream(rawPath.split("/"))
                .filter(segment -> !segment.isEmpty())
                .map(segment -> URLDecoder.decode(segment.replace("+", "%2B"), UTF_8))
                .toList();
    }

    /** The variable's value, which is empty when the path has none; null when this is another path. */
    @Nullable
    String match(List<String> requested) {
        if (requested.size() != segments.size()) {
            return null;
        }
        String name = "";
        for (int i = 0; i < segments.size(); i++) {
            if (segments.get(i).startsWith("{")) {
                name = requested.get(i);
            } else if (!segments.get(i).equals(requested.get(i))) {
                return null;
            }
        }
        return name;
    }

    @Override
    public String toString() {
        return method + " " + path;
    }
}
