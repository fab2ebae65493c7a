package io.headgate.server.upstream;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Dialect;
import io.headgate.core.provider.Failure;
import io.headgate.server.request.Inspection;
import io.headgate.server.wire.Json;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.util.concurrent.Future;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Asks a provider for its model list, which also shows whether the channel's address and key work. */
public final class ModelListing implements ResponseListener {
    /** {@code problem} is null when the provider answered with a list. */
    public record Result(List<String> models, @Nullable String problem) {}

    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_BYTES = 8 << 20;
    private static final int MAX_MODELS = 2000;

    private final CompletableFuture<Result> result;
    private final ProviderConnection connection;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private int status;

    private ModelListing(CompletableFuture<Result> result, ProviderConnection connection) {
        this.result = result;
        this.connection = connection;
    }

    /** Never completes exceptionally. */
    public static CompletableFuture<Result> fetch(Destination destination, ConnectionPools pools, EventLoop loop) {
        CompletableFuture<Result> result = new CompletableFuture<>();
        loop.execute(() -> {
            Duration timeout = destination.channel().endpoint().timeouts().connect();
            Future<ProviderConnection> connected = pools.of(loop).connect(destination.origin(), timeout);
            connected.addListener(done -> {
                if (done.isSuccess()) {
                    new ModelListing(result, connected.getNow()).send(destination);
                } else {
                    result.complete(new Result(List.of(), "cannot connect: " + ConnectFailures.describe(done.cause())));
                }
            });
        });
        return result;
    }

    private void send(Destination destination) {
        ChannelConfig channel = destination.channel();
        boolean anthropic = destination.isAnthropic();
        HttpHeaders headers = new DefaultHttpHeaders();
        if (anthropic) {
            headers.set("anthropic-version", "2023-06-01");
        }
        String target = channel.profile()
                .target(channel.endpoint().baseUrl(), Api.STORED_RESOURCES, "/models", anthropic ? "limit=1000" : "");
        ByteBuf head = destination
                .head(HttpMethod.GET, target, anthropic ? Dialect.ANTHROPIC : Dialect.OPENAI, headers)
                .finish(ByteBufAllocator.DEFAULT, 0);
        connection.expireIn(TIMEOUT);
        connection.send(head, Unpooled.EMPTY_BUFFER, this);
    }

    @Override
    public void onHead(HttpResponse head) {
        status = head.status().code();
    }

    @Override
    public void onContent(ByteBuf content) {
        body.writeBytes(ByteBufUtil.getBytes(content));
        if (body.size() > MAX_BYTES) {
            fail("its model list is larger than " + MAX_BYTES + " bytes");
        }
    }

    @Override
    public void onReadComplete() {}

    @Override
    public void onEnd() {
        if (status != 200) {
            // The body is left out: providers echo part of a refused key.
            fail(
                    status == 401 || status == 403
                            ? "the provider refused the key (HTTP " + status + ")"
                            : "the provider answered HTTP " + status + " to GET /models; check base_url");
            return;
        }
        JsonNode list = Json.tree(body.toByteArray());
        List<String> models = (list.isArray() ? list : list.path("data"))
                .valueStream()
                .map(model -> model.path("id").asString(""))
                .filter(id -> !id.isEmpty() && id.length() <= Inspection.MAX_MODEL_CHARS)
                .limit(MAX_MODELS)
                .toList();
        result.complete(new Result(models, list.isContainer() ? null : "its reply is not JSON; check base_url"));
    }

    @Override
    public void onBroken(Failure.Kind kind, String cause) {
        fail(cause);
    }

    @Override
    public void onTimeout() {
        fail("no answer in " + TIMEOUT.toSeconds() + " s");
    }

    private void fail(String problem) {
        connection.close();
        result.complete(new Result(List.of(), problem));
    }
}
