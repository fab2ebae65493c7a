package io.headgate.it;

import static io.headgate.it.ScriptedProvider.COMPLETION;
import static io.headgate.it.ScriptedScenario.PROVIDER_KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a new user does first: try the keys, and serve with no file at all. */
class FirstRunIT {
    private static final int DEFAULT_PORT = 8080;
    private static final int DEFAULT_ADMIN_PORT = 8081;

    @TempDir
    Path folder;

    @AutoClose
    private final ScriptedProvider provider = new ScriptedProvider();

    FirstRunIT() throws IOException {}

    private String channel(String name, String profile, String url) {
        return "  - {name: %s, provider: %s, base_url: '%s', api_key: %s}\n"
                .formatted(name, profile, url, PROVIDER_KEY);
    }

    private GatewayProcess.Run check(String channels, String... args) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("channels.yaml"), "channels:\n" + channels);
        return GatewayProcess.run(folder, Map.of(), args);
    }

    @Test
    void aProbeTriesEachKeyInItsProvidersWayAndACheckAloneCallsNobody() throws Exception {
        provider.plays(call -> call.json(200, "{\"data\":[{\"id\":\"one\"},{\"id\":\"two\"}]}"));
        String channels =
                channel("gpt", "openai", provider.url() + "/v1") + channel("claude", "anthropic", provider.url());
        assertThat(check(channels, "check").exitCode()).isZero();
        assertThat(provider.calls()).isEmpty();

        GatewayProcess.Run run = check(channels, "check", "--probe");
        assertThat(run.exitCode()).as(run.output()).isZero();
        assertThat(run.output()).contains("gpt: ok, 2 models", "claude: ok, 2 models");
        assertThat(provider.calls())
                .extracting(call -> call.request.headers())
                .satisfiesExactlyInAnyOrder(
                        headers -> assertThat(headers).containsEntry("authorization", "Bearer " + PROVIDER_KEY),
                        headers -> assertThat(headers)
                                .containsEntry("x-api-key", PROVIDER_KEY)
                                .containsKey("anthropic-version"));
    }

    @Test
    void aCheckSaysWhenARenamedModelMissesItsPrice() throws Exception {
        String channels =
                channel("azure", "azure", provider.url()).replace("}", ", models: {gpt: mine, other: priced}}");

        GatewayProcess.Run run =
                check(channels + "prices: {gpt: &free {input: 0, output: 0}, priced: *free}\n", "check");

        assertThat(run.output())
                .contains("gpt on azure has no cost; give a price for mine")
                .containsOnlyOnce("note:");
    }

    @Test
    void aFailedProbeNamesEachCauseAndNeverTheKey() throws Exception {
        provider.plays(
                call -> call.json(call.request.firstLine().contains("/v1/") ? 401 : 404, '"' + PROVIDER_KEY + '"'));
        GatewayProcess.Run run = check(
                channel("revoked", "openai", provider.url() + "/v1")
                        + channel("mistyped", "openai", provider.url() + "/v2")
                        + channel("down", "openai", "http://127.0.0.1:" + Tools.freePort() + "/v1"),
                "check",
                "--probe");
        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.output())
                .containsPattern("revoked: FAILED.*refused the key")
                .containsPattern("mistyped: FAILED.*check base_url")
                .containsPattern("down: FAILED.*connection was refused")
                .doesNotContain(PROVIDER_KEY);
    }

    @Test
    void withNoFileTheUsualVariablesMakeAChannel() throws Exception {
        requireFree(DEFAULT_PORT);
        requireFree(DEFAULT_ADMIN_PORT);
        Map<String, String> env = Map.of("OPENAI_API_KEY", PROVIDER_KEY, "OPENAI_BASE_URL", provider.url() + "/v1");
        try (GatewayProcess gateway =
                GatewayProcess.start(folder, "channels:\n" + channel("filed", "openai", provider.url()), env)) {
            gateway.kill();
            Files.delete(gateway.configFile());
            gateway.launch();
            try (RawHttp client = RawHttp.connect(DEFAULT_PORT)) {
                RawHttp.Message reply = client.write(RawHttp.post(ScriptedScenario.CHAT, ScriptedScenario.HELLO))
                        .readResponse();
                assertThat(reply.body()).isEqualTo(COMPLETION);
                assertThat(reply.header("x-headgate-channel")).isEqualTo("openai");
            }
            try (RawHttp admin = RawHttp.connect(DEFAULT_ADMIN_PORT)) {
                assertThat(admin.write(RawHttp.post("/admin/reload", ""))
                                .readResponse()
                                .body())
                        .contains("restart it to use one");
            }
        }
        assertThat(provider.lastCall().request.header("authorization")).isEqualTo("Bearer " + PROVIDER_KEY);
    }

    @Test
    void withNeitherFileNorKeyServeSaysWhatToSet() throws Exception {
        GatewayProcess.Run run = GatewayProcess.run(folder, Map.of(), "serve");
        assertThat(run.exitCode()).isNotZero();
        assertThat(run.output()).contains("channels.yaml", "OPENAI_API_KEY");
    }

    private static void requireFree(int port) {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        } catch (IOException e) {
            abort("port " + port + " is in use");
        }
    }
}
