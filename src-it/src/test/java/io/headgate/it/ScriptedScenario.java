package io.headgate.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * One gateway for a whole test class. Each test reloads it with two fresh channels, A preferred over B, and must leave
 * no slot, queue entry, body or connection behind.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ScriptedScenario {
    static final String CHAT = "/v1/chat/completions";
    static final String PROVIDER_KEY = "sk-provider-marker-0123456789";
    static final String HELLO = "{\"model\":\"m\",\"messages\":[{\"role\":\"user\",\"content\":\"hi\"}]}";
    static final String HELLO_STREAMED = HELLO.replace("{\"model\"", "{\"stream\":true,\"model\"");
    static final String DONE = "data: [DONE]\n\n";

    GatewayProcess gateway;
    ScriptedProvider a;
    ScriptedProvider b;
    private int round;

    String[] jvmOptions() {
        return new String[0];
    }

    @BeforeAll
    void startGateway(@TempDir Path folder) throws IOException {
        String idle = "channels:\n  - {name: idle, provider: openai-compatible, base_url: 'http://127.0.0.1:1/v1'}\n";
        gateway = GatewayProcess.start(folder, idle, Map.of(), jvmOptions());
    }

    @BeforeEach
    void startProviders() throws IOException {
        round++;
        a = new ScriptedProvider();
        b = new ScriptedProvider();
    }

    @AfterEach
    void nothingIsLeftBehind() throws IOException {
        a.close();
        b.close();
        GatewayProcess.until(() -> inFlight()
                        + queued()
                        + gateway.metric("headgate_buffered_bytes")
                        + gateway.metric("headgate_held_reply_bytes")
                        + gateway.metric("headgate_client_connections")
                == 0);
    }

    @AfterAll
    void stopGateway() {
        gateway.close();
    }

    double inFlight() {
        return gateway.metric("headgate_channel_in_flight");
    }

    double queued() {
        return gateway.metric("headgate_queue_depth");
    }

    String nameOf(ScriptedProvider provider) {
        return (provider == a ? "a" : "b") + round;
    }

    /** A channel's line for the config. {@code settings} are more of its keys, in flow style. */
    String channel(ScriptedProvider provider, String profile, String settings) {
        return "  - {name: %s, provider: %s, base_url: '%s', api_key: %s, priority: %d, %s}\n"
                .formatted(
                        nameOf(provider),
                        profile,
                        provider.url() + (profile.equals("anthropic") ? "" : "/v1"),
                        PROVIDER_KEY,
                        provider == a ? 1 : 2,
                        settings);
    }

    void serve(String channels, String rest) throws IOException {
        boolean dropsClients =
                Files.readString(gateway.configFile()).contains("clients:") && !rest.contains("clients:");
        gateway.writeConfig("channels:\n" + channels + withAmpleRetries(rest));
        if (dropsClients) {
            // A reload refuses to open a gateway up to any key.
            gateway.close();
            gateway.launch();
        }
        HttpResponse<String> reload = gateway.admin("POST", "/admin/reload");
        assertThat(reload.statusCode()).as(reload.body()).isEqualTo(200);
    }

    /** The retry budget outlives a reload, and what earlier tests spent of it must not decide this one. */
    static String withAmpleRetries(String settings) {
        return settings.contains("retries:") ? settings : settings + "retries: {reserve: 1000}\n";
    }

    void serveA() throws IOException {
        serveA("", "");
    }

    void serveA(String settings, String rest) throws IOException {
        serve(channel(a, "openai", settings), rest);
    }

    void serveBoth(String rest) throws IOException {
        serve(channel(a, "openai", "") + channel(b, "openai", ""), rest);
    }

    RawHttp connect() throws IOException {
        return RawHttp.connect(gateway.port());
    }

    /** Sends one request on a connection of its own. */
    RawHttp.Message call(String path, String json, String... headers) throws IOException {
        try (RawHttp client = connect()) {
            return client.write(RawHttp.post(path, json, headers)).readResponse();
        }
    }

    RawHttp.Message get(String path, String... headers) throws IOException {
        try (RawHttp client = connect()) {
            return client.write(RawHttp.post(path, "", headers).replaceFirst("POST", "GET"))
                    .readResponse();
        }
    }

    CompletableFuture<RawHttp.Message> callAsync(String path, String json, String... headers) {
        return CompletableFuture.supplyAsync(
                () -> Assertions.assertDoesNotThrow(() -> call(path, json, headers)), task -> new Thread(task).start());
    }

    JsonNode recordOf(RawHttp.Message reply) throws IOException {
        return gateway.usageRecord(reply.header("x-request-id"));
    }

    static String error(String type, String code, String message) {
        return "{\"error\":{\"message\":\"%s\",\"type\":\"%s\",\"code\":\"%s\"}}".formatted(message, type, code);
    }

    static void assertRefused(RawHttp.Message reply, int status, String reason) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(status);
        assertThat(reply.header("x-headgate-reason")).as(reply.body()).isEqualTo(reason);
        assertThat(reply.body()).contains("\"message\":\"Headgate: ");
    }
}
