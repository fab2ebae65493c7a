package io.headgate.it;

import static io.headgate.it.ScriptedScenario.CHAT;
import static io.headgate.it.ScriptedScenario.HELLO;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS on both listeners and to providers, directly and through an outbound proxy. Each model names its channel. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TlsIT {
    private final Certificates certificates = Certificates.get();
    private final HttpClient http =
            HttpClient.newBuilder().sslContext(certificates.client).build();

    private ProviderServer direct;
    private ProviderServer proxied;
    private ConnectProxy tunnels;
    private GatewayProcess gateway;
    private final int blockedPort = Tools.freePort();

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        direct = ProviderServer.start(ProviderSpec.of().latency(Latency.NONE), certificates.server());
        proxied = ProviderServer.start(ProviderSpec.of().latency(Latency.NONE), certificates.server());
        tunnels = new ConnectProxy(proxied.origin().getPort());
        int directPort = direct.origin().getPort();
        String ca = certificates.caSetting();
        gateway = GatewayProcess.start(
                folder,
                certificates.listenerSetting() + "\nadmin: {listen: '$ADMIN_LISTEN', " + certificates.listenerSetting()
                        + "}\n"
                        + "retries: {max_attempts: 1}\nchannels:\n"
                        + channel("trusted", "localhost:" + directPort, ca)
                        + channel("untrusted", "localhost:" + directPort, "")
                        + channel("misnamed", "127.0.0.1:" + directPort, ca)
                        + channel("tunnelled", "localhost:" + proxied.origin().getPort(), ca)
                        + channel(
                                "tunnelled-misnamed",
                                "127.0.0.1:" + proxied.origin().getPort(),
                                ca)
                        + channel("blocked", "localhost:" + blockedPort, ca),
                Map.of(
                        "HTTPS_PROXY", "http://ann:p%40ssword@127.0.0.1:" + tunnels.port(),
                        "NO_PROXY", "example.test, localhost:" + directPort + ",127.0.0.1:" + directPort));
    }

    private static String channel(String name, String authority, String settings) {
        return "  - {name: %s, provider: openai, base_url: 'https://%s/v1', api_key: sk-provider-key, models: [%s], %s}\n"
                .formatted(name, authority, name, settings);
    }

    @AfterAll
    void stop() throws IOException {
        gateway.close();
        tunnels.close();
        direct.close();
        proxied.close();
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return http.send(request.timeout(GatewayProcess.PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
    }

    private static HttpRequest.Builder to(int port, String path) {
        return HttpRequest.newBuilder(URI.create("https://localhost:" + port + path));
    }

    private HttpResponse<String> chat(String channel) throws IOException, InterruptedException {
        return send(to(gateway.port(), CHAT)
                .POST(HttpRequest.BodyPublishers.ofString(HELLO.replace("\"m\"", '"' + channel + '"'))));
    }

    @Test
    void bothListenersSpeakTlsAndNothingElse() throws Exception {
        for (int port : List.of(gateway.port(), gateway.adminPort())) {
            assertThat(send(to(port, "/healthz")).statusCode()).isEqualTo(200);
            assertThatThrownBy(() -> GatewayProcess.send("GET", "http://127.0.0.1:" + port + "/healthz", new byte[0])
                            .join())
                    .hasCauseInstanceOf(IOException.class);
        }
        assertThat(send(to(gateway.adminPort(), "/metrics")).body()).contains("headgate_ready");
    }

    @Test
    void aKeyThatIsNotTheCertificatesIsRefusedBeforeAnyHandshake(@TempDir Path folder) throws Exception {
        Files.writeString(
                folder.resolve("channels.yaml"),
                "tls: {cert_file: '%s', key_file: '%s'}\nchannels:\n"
                                .formatted(certificates.caFile, certificates.keyFile)
                        + channel("a", "localhost:" + blockedPort, ""));

        GatewayProcess.Run run = GatewayProcess.run(folder, Map.of(), "check");

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.output()).contains("key.pem", "the key is not the one");
    }

    @Test
    void aReloadRenewsTheCertificateOfBothListeners(@TempDir Path folder) throws Exception {
        Certificates renewed = new Certificates(folder.resolve("renewed"));
        String yaml = "%1$s\nadmin: {listen: '$ADMIN_LISTEN', %1$s}\nchannels:\n"
                + channel("a", "localhost:" + blockedPort, "");
        HttpClient trustsRenewed =
                HttpClient.newBuilder().sslContext(renewed.client).build();
        try (GatewayProcess own = GatewayProcess.start(folder, yaml.formatted(certificates.listenerSetting()))) {
            // This connection outlasts the change, whichever reload takes it.
            send(to(own.adminPort(), "/healthz"));
            own.writeConfig(yaml.formatted(renewed.listenerSetting()));

            assertThat(send(to(own.adminPort(), "/admin/reload").POST(HttpRequest.BodyPublishers.noBody()))
                            .statusCode())
                    .isEqualTo(200);
            for (int port : List.of(own.port(), own.adminPort())) {
                assertThat(trustsRenewed
                                .send(to(port, "/healthz").build(), HttpResponse.BodyHandlers.discarding())
                                .statusCode())
                        .isEqualTo(200);
            }
        }
    }

    @Test
    void statusReachesTheAdminPortOnlyWithItsAuthority(@TempDir Path elsewhere) throws Exception {
        String address = "https://localhost:" + gateway.adminPort();
        String caFile = certificates.caFile.toString();

        assertThat(GatewayProcess.run(elsewhere, Map.of(), "status", "--admin", address, "--ca-file", caFile)
                        .output())
                .contains("CHANNEL", "tunnelled");
        assertThat(GatewayProcess.run(elsewhere, Map.of(), "status", "--admin", address)
                        .output())
                .contains("failed", "--ca-file");
    }

    @Test
    void aProviderWithACertificateFromTheChannelsAuthorityIsReachedByNameAndNoProxyKeepsItDirect() throws Exception {
        assertThat(chat("trusted").statusCode()).isEqualTo(200);
        assertThat(tunnels.requests())
                .noneMatch(request ->
                        request.firstLine().contains(":" + direct.origin().getPort()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"untrusted", "misnamed", "tunnelled-misnamed"})
    void aCertificateFromAnotherAuthorityOrForAnotherNameGetsNoRequest(String channel) throws Exception {
        // A checked connection to the same address lies in the pool, and must not be borrowed.
        chat("trusted");
        long callsBefore = direct.stats().plus(proxied.stats()).calls();
        HttpResponse<String> reply = chat(channel);
        assertThat(reply.statusCode()).isEqualTo(502);
        assertThat(reply.body()).contains("TLS certificate");
        assertThat(direct.stats().plus(proxied.stats()).calls()).isEqualTo(callsBefore);
    }

    @Test
    void theOutboundProxyGetsTheHostNameAndItsLoginButNotTheProvidersKey() throws Exception {
        assertThat(chat("tunnelled").statusCode()).isEqualTo(200);
        assertThat(tunnels.requests())
                .filteredOn(request -> request.firstLine()
                        .startsWith("CONNECT localhost:" + proxied.origin().getPort()))
                .isNotEmpty()
                .allSatisfy(request -> assertThat(request.headers())
                        .containsEntry(
                                "proxy-authorization",
                                "Basic " + Base64.getEncoder().encodeToString("ann:p@ssword".getBytes(UTF_8)))
                        .doesNotContainKey("authorization"));
    }

    @Test
    void aRefusedTunnelIsNamedWithoutTheLogin() throws Exception {
        HttpResponse<String> reply = chat("blocked");
        assertThat(reply.statusCode()).isEqualTo(502);
        assertThat(reply.body()).contains("the outbound proxy refused the tunnel");
        assertThat(reply.body() + gateway.output()).doesNotContain("ssword");
    }
}
