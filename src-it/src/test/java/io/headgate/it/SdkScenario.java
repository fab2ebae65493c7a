package io.headgate.it;

import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathEqualTo;
import static com.github.tomakehurst.wiremock.core.WireMockConfiguration.options;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.stubbing.ServeEvent;
import com.github.tomakehurst.wiremock.verification.LoggedRequest;
import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An official SDK, the gateway, and WireMock or the simulated provider behind it. A test class runs twice, with plain
 * HTTP on both hops and with TLS on both, and each test reloads the one gateway with fresh channels.
 */
@ParameterizedClass(name = "{0}")
@EnumSource(SdkScenario.Scheme.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SdkScenario {
    static final String WEB_KEY = "web-key-0123456789";
    static final String BATCH_KEY = "batch-key-0123456789";
    /** May use the model m alone, once a minute. */
    static final String LIMITED_KEY = "limited-key-0123456789";

    private static final String CLIENTS = """
            clients:
              - {name: web, key: %s}
              - {name: job, key: %s, class: batch}
              - {name: limited, key: %s, models: [m], limits: {rpm: 1}}
            """.formatted(WEB_KEY, BATCH_KEY, LIMITED_KEY);

    enum Scheme {
        HTTP,
        HTTPS
    }

    @Parameter
    Scheme scheme;

    GatewayProcess gateway;
    WireMockServer mock;
    /** Sends the web key, and does not retry. */
    OpenAIClient openAi;

    private final Certificates certificates = Certificates.get();
    private final List<ProviderServer> simulators = new ArrayList<>();
    private int round;

    @BeforeParameterizedClassInvocation(injectArguments = false)
    void start(@TempDir Path folder) throws IOException {
        mock = new WireMockServer(options()
                .bindAddress("127.0.0.1")
                .dynamicPort()
                .dynamicHttpsPort()
                .keystoreType("PKCS12")
                .keystorePath(certificates.keyStore.toString())
                .keystorePassword(Certificates.PASSWORD)
                .keyManagerPassword(Certificates.PASSWORD));
        mock.start();
        gateway = GatewayProcess.start(folder, config(mocked("idle", "openai", ""), ""));
        openAi = openAiBuilder().baseUrl(gatewayUrl() + "/v1").apiKey(WEB_KEY).build();
    }

    @BeforeEach
    void forgetTheLastTest() {
        round++;
        mock.resetAll();
    }

    @AfterEach
    void nothingIsLeftBehind() {
        simulators.forEach(ProviderServer::close);
        simulators.clear();
        GatewayProcess.until(() -> inFlight() + queued() == 0);
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    void stop() {
        openAi.close();
        mock.stop();
        gateway.close();
    }

    OpenAIOkHttpClient.Builder openAiBuilder() {
        return OpenAIOkHttpClient.builder()
                .sslSocketFactory(certificates.client.getSocketFactory())
                .trustManager(certificates.trustManager)
                .disableTelemetry(true)
                .maxRetries(0);
    }

    OpenAIClient openAiWithKey(String key) {
        return openAi.withOptions(options -> options.apiKey(key));
    }

    /** Without /v1. */
    String gatewayUrl() {
        return scheme == Scheme.HTTPS ? "https://localhost:" + gateway.port() : gateway.url();
    }

    double inFlight() {
        return gateway.metric("headgate_channel_in_flight");
    }

    double queued() {
        return gateway.metric("headgate_queue_depth");
    }

    /** The size of one of a channel's budgets, as the gateway has learned it. */
    double limitOf(String channel, String budget) {
        return gateway.metric("headgate_budget_limit", '"' + nameOf(channel) + '"', '"' + budget + '"');
    }

    /** The channel's name in this test's config. */
    String nameOf(String channel) {
        return channel + round;
    }

    String providerKeyOf(String channel) {
        return "sk-provider-" + nameOf(channel);
    }

    /** Starts a simulated provider that answers at once. */
    ProviderServer simulate(ProviderSpec spec) throws IOException {
        return simulate(spec, Latency.NONE);
    }

    ProviderServer simulate(ProviderSpec spec, Latency latency) throws IOException {
        spec.latency(latency);
        ProviderServer server =
                scheme == Scheme.HTTPS ? ProviderServer.start(spec, certificates.server()) : ProviderServer.start(spec);
        simulators.add(server);
        return server;
    }

    /** A channel's line for the config. {@code settings} are more of its keys, in flow style. */
    String channel(String name, String profile, String origin, String settings) {
        return "  - {name: %s, provider: %s, base_url: '%s', api_key: %s, %s%s}\n"
                .formatted(
                        nameOf(name),
                        profile,
                        origin + (profile.equals("anthropic") ? "" : "/v1"),
                        providerKeyOf(name),
                        scheme == Scheme.HTTPS ? certificates.caSetting() + ", " : "",
                        settings);
    }

    String simulated(String name, String profile, ProviderServer provider, String settings) {
        return channel(name, profile, provider.origin().toString(), settings);
    }

    /** A channel that WireMock serves under its name. */
    String mocked(String name, String profile, String settings) {
        String origin =
                scheme == Scheme.HTTPS ? "https://localhost:" + mock.httpsPort() : "http://127.0.0.1:" + mock.port();
        return channel(name, profile, origin + "/" + name, settings);
    }

    /** {@code path} is the part after /v1. */
    void stub(String channel, String path, ResponseDefinitionBuilder response) {
        mock.stubFor(any(urlPathEqualTo("/" + channel + "/v1" + path)).willReturn(response));
    }

    /** Oldest first. */
    List<LoggedRequest> received(String channel) {
        List<LoggedRequest> requests = new ArrayList<>();
        for (ServeEvent event : mock.getAllServeEvents()) {
            if (event.getRequest().getUrl().startsWith("/" + channel + "/")) {
                requests.add(0, event.getRequest());
            }
        }
        return requests;
    }

    void serve(String channels) throws IOException {
        serve(channels, "");
    }

    void serve(String channels, String rest) throws IOException {
        gateway.writeConfig(config(channels, rest));
        HttpResponse<String> reload = gateway.admin("POST", "/admin/reload");
        assertThat(reload.statusCode()).as(reload.body()).isEqualTo(200);
    }

    private String config(String channels, String rest) {
        String listener = scheme == Scheme.HTTPS ? certificates.listenerSetting() + "\n" : "";
        return listener + CLIENTS + "channels:\n" + channels + ScriptedScenario.withAmpleRetries(rest);
    }

    static ResponseDefinitionBuilder json(int status, String body) {
        return new ResponseDefinitionBuilder()
                .withStatus(status)
                .withHeader("Content-Type", "application/json")
                .withBody(body);
    }

    static ResponseDefinitionBuilder events(String body) {
        return new ResponseDefinitionBuilder()
                .withHeader("Content-Type", "text/event-stream")
                .withBody(body);
    }

    static ChatCompletionCreateParams.Builder chat(String prompt) {
        return ChatCompletionCreateParams.builder().model("m").addUserMessage(prompt);
    }

    static <T> CompletableFuture<T> inBackground(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
    }
}
