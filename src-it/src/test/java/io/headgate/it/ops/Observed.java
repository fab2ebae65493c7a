package io.headgate.it.ops;

import io.headgate.it.GatewayProcess;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A gateway with two channels, two clients, prices and an admin token, for the tests of what operators see. */
final class Observed implements AutoCloseable {
    static final String TOKEN = "admin-token-marker";
    static final String PROVIDER_KEY = "sk-provider-marker";
    static final String WEB_KEY = "web-key-marker-0123456789";
    static final String PROMPT = "Reply with 20 tokens. prompt-marker";

    private static final String CONFIG = """
            admin:
              listen: $ADMIN_LISTEN
              token: %s
            channels:
              - {name: main, provider: openai, base_url: "%s", api_key: "${PROVIDER_KEY}"}
              - {name: spare, provider: openai, base_url: "%s", api_key: "${PROVIDER_KEY}", priority: 2, limits: {concurrency: 8}}
            clients:
              - {name: web, key: %s}
              - {name: etl, key: etl-key-marker-0123456789, class: batch}
            prices:
              gpt-5: {input: 2, output: 10}
            """;

    final ProviderServer main =
            ProviderServer.start(ProviderSpec.openAi(6_000, 600_000).latency(Latency.NONE));
    final ProviderServer spare =
            ProviderServer.start(ProviderSpec.openAi(6_000, 600_000).latency(Latency.NONE));
    final GatewayProcess gateway;

    Observed(Path folder, String moreConfig) throws IOException {
        String config = CONFIG.formatted(TOKEN, main.baseUrl(), spare.baseUrl(), WEB_KEY) + moreConfig;
        gateway = GatewayProcess.start(folder, config, Map.of("PROVIDER_KEY", PROVIDER_KEY));
    }

    CompletableFuture<HttpResponse<String>> startChat(String model, boolean stream, String... headers) {
        var body = GatewayProcess.JSON
                .createObjectNode()
                .put("model", model)
                .put("stream", stream)
                .put("max_tokens", 4000);
        body.putArray("messages").addObject().put("role", "user").put("content", PROMPT);
        String[] all = Stream.concat(Stream.of("authorization", "Bearer " + WEB_KEY), Stream.of(headers))
                .toArray(String[]::new);
        return gateway.postAsync("/v1/chat/completions", body.toString(), all);
    }

    /** Returns the call's request id, once the call has been recorded. */
    String chat(String model, String... headers) throws IOException {
        String id = startChat(model, false, headers)
                .join()
                .headers()
                .firstValue("x-request-id")
                .orElseThrow();
        gateway.usageRecord(id);
        return id;
    }

    JsonNode admin(String method, String path) throws IOException {
        return GatewayProcess.JSON.readTree(
                gateway.admin(method, path, "authorization", "Bearer " + TOKEN).body());
    }

    String stateOf(String channel) throws IOException {
        return admin("GET", "/admin/channels/" + channel).path("state").asString();
    }

    @Override
    public void close() {
        try (main;
                spare) {
            gateway.close();
        }
    }
}
