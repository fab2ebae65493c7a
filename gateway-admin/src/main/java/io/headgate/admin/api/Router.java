package io.headgate.admin.api;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a request's right to be answered, and finds its route. */
public final class Router {
    private static final Logger LOG = LoggerFactory.getLogger(Router.class);

    private final List<Route> routes;
    private final AdminAccess access;

    public Router(List<Route> routes, AdminAccess access) {
        this.routes = routes;
        this.access = access;
    }

    /** Never fails: a fault becomes a 500. */
    public CompletableFuture<Reply> answer(HttpRequest request, InetSocketAddress peer) {
        return CompletableFuture.completedFuture(request)
                .thenCompose(same -> route(request, peer.getHostString()))
                .exceptionally(wrapped -> {
                    if (wrapped.getCause() instanceof ApiException refusal) {
                        return refusal.reply();
                    }
                    LOG.error("An admin request failed", wrapped.getCause());
                    return Reply.error(
                            HttpResponseStatus.INTERNAL_SERVER_ERROR, "The request failed; see the gateway's log.");
                });
    }

    private CompletableFuture<Reply> route(HttpRequest request, String caller) {
        QueryStringDecoder target = new QueryStringDecoder(request.uri());
        List<String> segments;
        Map<String, List<String>> query;
        try {
            segments = Route.segmentsOf(target.rawPath());
            query = target.parameters();
        } catch (IllegalArgumentException e) {
            throw new ApiException(HttpResponseStatus.BAD_REQUEST, "The URL has a malformed percent-escape.");
        }
        Optional<Reply> refusal = segments.indexOf("admin") == 0 ? access.refusal(request.headers()) : Optional.empty();
        if (refusal.isPresent()) {
            return CompletableFuture.completedFuture(refusal.get());
        }
        HttpMethod method = request.method().equals(HttpMethod.HEAD) ? HttpMethod.GET : request.method();
        for (Route route : routes) {
            String name = route.match(segments);
            if (name != null) {
                return route.method.equals(method)
                        ? route.handler.apply(new Request(name, query, caller))
                        : CompletableFuture.completedFuture(wrongMethod(route));
            }
        }
        throw new ApiException(
                HttpResponseStatus.NOT_FOUND,
                "The admin port has no such path; /admin/openapi.json lists them. SDKs call the proxy port.");
    }

    private static Reply wrongMethod(Route route) {
        return Reply.error(HttpResponseStatus.METHOD_NOT_ALLOWED, route.path + " takes " + route.method + ".")
                .with(HttpHeaderNames.ALLOW, route.method.name());
    }
}
