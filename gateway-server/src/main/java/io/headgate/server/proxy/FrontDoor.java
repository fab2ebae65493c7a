package io.headgate.server.proxy;

import io.headgate.admin.BrowserGuard;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.provider.Api;
import io.headgate.server.request.BodyBuffer;
import io.headgate.server.request.Compression;
import io.headgate.server.request.Refusal;
import io.headgate.server.request.RefusedException;
import io.headgate.server.request.Route;
import io.headgate.server.request.Routes;
import io.headgate.server.wire.Bytes;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Decides from a request's head alone whether it becomes a call, so that a stranger's body is never kept. */
final class FrontDoor {
    private static final byte[] OK = Bytes.ascii("{\"status\":\"ok\"}");
    private static final byte[] CLOSING = Bytes.ascii("{\"status\":\"shutting_down\"}");
    private static final int MAX_TRACEPARENT_CHARS = 128;

    private final ProxyServices services;
    private final ModelCatalog models;
    private final BooleanSupplier closing;

    FrontDoor(ProxyServices services, ModelCatalog models, BooleanSupplier closing) {
        this.services = services;
        this.models = models;
        this.closing = closing;
    }

    boolean isClosing() {
        return closing.getAsBoolean();
    }

    /**
     * Returns the exchange that takes the body, or null when the request is answered without one.
     *
     * @param declaredBytes the body's length, or -1 when it is chunked
     */
    @Nullable
    Exchange open(HttpRequest request, long declaredBytes, ClientReply reply) {
        try {
            return route(request, declaredBytes, reply, services.settings().get());
        } catch (RefusedException e) {
            reply.refuse(e.refusal());
            return null;
        }
    }

    private @Nullable Exchange route(HttpRequest request, long declaredBytes, ClientReply reply, Settings settings)
            throws RefusedException {
        HttpHeaders headers = request.headers();
        List<String> origins = settings.config().proxy().corsOrigins();
        String origin = headers.get(HttpHeaderNames.ORIGIN);
        if (origin != null && BrowserGuard.isListed(origin, origins)) {
            reply.allowOrigin(origin);
            if (request.method().equals(HttpMethod.OPTIONS)) {
                reply.answerLocally(204, Cors.preflight(headers), new byte[0]);
                return null;
            }
        }
        if (headers.containsValue(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET, true)) {
            // Codex falls back to HTTP at once on this status, and on no other.
            throw refused(426, "websocket_unsupported", "WebSockets are not served; use plain HTTP.");
        }
        Route route = Routes.of(request.method(), request.uri());
        if (route instanceof Route.Health health) {
            boolean unready = health.readiness() && isClosing();
            reply.answerLocally(unready ? 503 : 200, ErrorShapes.jsonHeaders(), unready ? CLOSING : OK);
            return null;
        }
        if (route instanceof Route.Provider call) {
            reply.answering(call.api());
        }
        if (settings.acceptsAnyKey() && !BrowserGuard.allows(headers.get(HttpHeaderNames.HOST), origin, origins)) {
            throw refused(
                    403,
                    "origin_not_allowed",
                    "With no clients configured, calls must use a loopback host name, and a web page's origin must be"
                            + " listed in the config.");
        }
        ClientConfig client = CallerHeaders.client(headers, settings);
        reply.trail.client = client.name();
        reply.trail.priorityClass = client.priorityClass();
        if (route instanceof Route.Models listing) {
            models.answer(listing, settings, client, reply);
            return null;
        }
        return accept(request, declaredBytes, (Route.Provider) route, client, reply, settings);
    }

    private Exchange accept(
            HttpRequest request,
            long declaredBytes,
            Route.Provider route,
            ClientConfig client,
            ClientReply reply,
            Settings settings)
            throws RefusedException {
        HttpHeaders headers = request.headers();
        if (route.api() == Api.STORED_RESOURCES && client.resourcesChannel() == null) {
            throw refused(
                    403,
                    "resources_not_allowed",
                    "Files, batches and other stored resources are shared by everyone who uses a provider key, so they"
                            + " are only for a client that has a resources_channel.");
        }
        Intake intake = new Intake(
                settings,
                request,
                route,
                client,
                CallerHeaders.priorityClass(headers, client, settings.config().policy()),
                CallerHeaders.maxWaitNanos(headers),
                Compression.of(headers.get(HttpHeaderNames.CONTENT_ENCODING)),
                CallerHeaders.idempotencyKey(request));
        reply.trail.priorityClass = intake.priorityClass();
        String traceparent = headers.get(OwnHeaders.TRACEPARENT);
        reply.trail.traceparent =
                traceparent != null && traceparent.length() <= MAX_TRACEPARENT_CHARS ? traceparent : null;
        return new Exchange(services, intake, roomForBody(intake, declaredBytes, reply.connection()), reply);
    }

    private BodyBuffer roomForBody(Intake intake, long declaredBytes, ClientConnection connection)
            throws RefusedException {
        int maxBodyBytes = (int) Math.min(
                intake.settings().config().proxy().maxBodyBytes(),
                services.bodyMemory().largestBodyBytes());
        boolean highestClass = intake.settings().config().policy().rankOf(intake.priorityClass()) == 0;
        if (declaredBytes > maxBodyBytes) {
            throw new RefusedException(Refusal.tooLarge(maxBodyBytes));
        }
        if (isClosing()) {
            throw new RefusedException(Refusal.busy("shutting_down", "The gateway is shutting down."));
        }
        if (connection.isOverLimit()) {
            throw new RefusedException(
                    Refusal.busy("too_many_connections", "The gateway has as many connections as it may."));
        }
        if (!services.bodyMemory().hasRoomFor(Math.max(0, declaredBytes), highestClass)) {
            throw new RefusedException(Refusal.outOfMemory());
        }
        return new BodyBuffer(
                connection.channel().alloc(), services.bodyMemory(), highestClass, maxBodyBytes, declaredBytes);
    }

    private static RefusedException refused(int status, String reason, String message) {
        return new RefusedException(Refusal.permanent(status, reason, message));
    }
}
