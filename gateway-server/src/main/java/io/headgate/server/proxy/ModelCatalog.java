package io.headgate.server.proxy;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.core.call.RefusalReason;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Dialect;
import io.headgate.server.request.Refusal;
import io.headgate.server.request.Route;
import io.headgate.server.upstream.ConnectionPools;
import io.headgate.server.upstream.Destination;
import io.headgate.server.upstream.ModelListing;
import io.headgate.server.wire.Json;
import io.netty.channel.EventLoop;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Answers /v1/models without admission, so that it is prompt even when the queue is full. Names come from the config;
 * a channel that lists a pattern has its provider asked, on first use and again when that answer is old. Thread-safe.
 */
final class ModelCatalog {
    private static final long FRESH_NANOS = SECONDS.toNanos(300);
    private static final long RETRY_NANOS = SECONDS.toNanos(10);

    /** Claude Code gives up on the list after three seconds. */
    private static final long FIRST_WAIT_MILLIS = 2500;

    private static final class Listing {
        final CompletableFuture<Boolean> firstAnswer =
                new CompletableFuture<Boolean>().completeOnTimeout(false, FIRST_WAIT_MILLIS, MILLISECONDS);
        final AtomicLong dueNanos = new AtomicLong(System.nanoTime());
        volatile List<String> models = List.of();
    }

    private final ConnectionPools pools;
    private final Map<ChannelConfig, Listing> listings = new ConcurrentHashMap<>();

    ModelCatalog(ConnectionPools pools) {
        this.pools = pools;
    }

    void answer(Route.Models route, Settings settings, ClientConfig client, ClientReply reply) {
        List<ChannelConfig> channels = settings.config().policy().channels();
        listings.keySet().retainAll(new HashSet<>(channels));
        EventLoop loop = reply.connection().channel().eventLoop();
        CompletableFuture<?>[] listed = channels.stream()
                .filter(channel -> channel.models().exactNames().size()
                        < channel.models().entries().size())
                .map(channel -> refreshed(settings.destinations().of(channel), loop).firstAnswer)
                .toArray(CompletableFuture[]::new);
        CompletableFuture.allOf(listed).thenRunAsync(() -> write(route, channels, client, reply), loop);
    }

    private Listing refreshed(Destination destination, EventLoop loop) {
        Listing listing = listings.computeIfAbsent(destination.channel(), channel -> new Listing());
        long due = listing.dueNanos.get();
        long now = System.nanoTime();
        if (now - due >= 0 && listing.dueNanos.compareAndSet(due, now + FRESH_NANOS)) {
            ModelListing.fetch(destination, pools, loop).thenAccept(result -> {
                if (result.problem() == null) {
                    listing.models = result.models();
                } else {
                    listing.dueNanos.set(System.nanoTime() + RETRY_NANOS);
                }
                listing.firstAnswer.complete(true);
            });
        }
        return listing;
    }

    private void write(Route.Models route, List<ChannelConfig> channels, ClientConfig client, ClientReply reply) {
        Map<String, ObjectNode> models = new TreeMap<>();
        String wanted = route.id();
        for (ChannelConfig channel : channels) {
            if (reply.dialect() == Dialect.ANTHROPIC
                    && !channel.profile().apis().contains(Api.MESSAGES)) {
                continue;
            }
            Listing listing = listings.get(channel);
            List<String> listed = listing == null ? List.of() : listing.models;
            // With no list to go by, a pattern is taken at its word for a model that is asked for by name.
            Stream.of(
                            channel.models().exactNames().stream(),
                            listed.stream(),
                            Stream.ofNullable(listed.isEmpty() ? wanted : null))
                    .flatMap(names -> names)
                    .filter(name ->
                            channel.models().contains(name) && client.models().contains(name))
                    .forEach(name -> models.putIfAbsent(name, describe(name, channel, reply.dialect())));
        }
        JsonNode body = wanted == null ? list(List.copyOf(models.values()), reply.dialect()) : models.get(wanted);
        if (body == null) {
            String message = "No channel lists " + Refusal.quote(requireNonNull(wanted)) + " for this client.";
            reply.refuse(Refusal.permanent(404, RefusalReason.UNKNOWN_MODEL.label(), message));
        } else {
            reply.answerLocally(200, ErrorShapes.jsonHeaders(), Json.bytes(body));
        }
    }

    private static ObjectNode describe(String name, ChannelConfig channel, Dialect dialect) {
        ObjectNode model = Json.object().put("id", name);
        return dialect == Dialect.ANTHROPIC
                ? model.put("type", "model").put("display_name", name).put("created_at", Instant.EPOCH.toString())
                : model.put("object", "model")
                        .put("created", 0)
                        .put("owned_by", channel.profile().name());
    }

    private static ObjectNode list(List<ObjectNode> models, Dialect dialect) {
        ObjectNode list = Json.object();
        list.putArray("data").addAll(models);
        if (dialect == Dialect.OPENAI) {
            list.putArray("models"); // Codex reads this key, and keeps its built-in list when it is empty.
            return list.put("object", "list");
        }
        list.set("first_id", models.isEmpty() ? null : models.getFirst().get("id"));
        list.set("last_id", models.isEmpty() ? null : models.getLast().get("id"));
        return list.put("has_more", false);
    }
}
