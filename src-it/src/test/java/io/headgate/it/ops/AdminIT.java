package io.headgate.it.ops;

import static io.headgate.it.GatewayProcess.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.GatewayProcess;
import io.headgate.it.Tools;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The admin API, the commands that call it, and the usage log, on one running jar. */
class AdminIT {
    @TempDir
    static Path folder;

    private static Observed observed;
    private static GatewayProcess gateway;

    @BeforeAll
    static void start() throws IOException {
        observed = new Observed(folder, "");
        gateway = observed.gateway;
    }

    @AfterAll
    static void stop() {
        observed.close();
    }

    /** Runs beside channels.yaml, in a shell that lacks the provider key's variable. */
    private static GatewayProcess.Run headgate(String... args) throws IOException, InterruptedException {
        return GatewayProcess.run(folder, Map.of(), args);
    }

    @Test
    void oneCallShowsAlikeInTheUsageLogTheApiAndTheMetrics() throws IOException {
        double tokensBefore = gateway.metric("headgate_output_tokens_total", "client=\"web\"", "model=\"gpt-5\"");
        String id = observed.chat("gpt-5");

        JsonNode line = gateway.usageRecord(id);
        assertThat(line.get("client").asString()).isEqualTo("web");
        assertThat(line.get("channel").asString()).isEqualTo("main");
        assertThat(line.at("/usage/output_tokens").asInt()).isEqualTo(20);
        assertThat(line.at("/estimate/output_cap").asInt()).isEqualTo(4000);
        assertThat(line.get("cost").asDouble())
                .isEqualTo((2 * line.at("/usage/input_tokens").asInt() + 10 * 20) / 1e6);
        assertThat(line.at("/rate_limit_headers/x-ratelimit-limit-tokens").asString())
                .isEqualTo("600000");
        assertThat(observed.admin("GET", "/admin/calls/" + id)).isEqualTo(line);
        assertThat(gateway.metric("headgate_output_tokens_total", "client=\"web\"", "model=\"gpt-5\""))
                .isEqualTo(tokensBefore + 20);
        assertThat(gateway.metric("headgate_budget_limit", "channel=\"main\"", "model=\"gpt-5\"", "budget=\"tokens\""))
                .isEqualTo(600_000);
    }

    @Test
    void aModelWithNoPriceHasNoCost() throws IOException {
        assertThat(gateway.usageRecord(observed.chat("unpriced")).has("cost")).isFalse();
    }

    @Test
    void noKeyOrPromptShowsAnywhere() throws IOException {
        observed.chat("gpt-5");
        for (String path : List.of("config", "status", "channels", "clients", "usage", "calls")) {
            assertThat(observed.admin("GET", "/admin/" + path).toString()).doesNotContain("marker", "\"error\"");
        }
        assertThat(gateway.admin("GET", "/metrics").body() + gateway.usageLog() + gateway.output())
                .doesNotContain("marker");
    }

    @Test
    void statusFindsTheGatewayAndItsTokenInTheConfigFile() throws Exception {
        observed.chat("gpt-5");
        GatewayProcess.Run table = headgate("status");
        assertThat(table.exitCode()).isZero();
        assertThat(table.output())
                .containsPattern("main +openai +active +0 +[\\d,]+ of 6,000 +[\\d,]+ of 600,000")
                .contains("interactive", "web");
        assertThat(GatewayProcess.JSON
                        .readTree(headgate("status", "--json").output())
                        .at("/channels/1/name")
                        .asString())
                .isEqualTo("spare");
    }

    @Test
    void aDrainLetsTheRunningCallFinishAndSendsTheNextElsewhere() throws Exception {
        observed.main.reset(
                ProviderSpec.openAi(6_000, 600_000).latency(new Latency(Duration.ofSeconds(2), Duration.ZERO)));
        var running = observed.startChat("gpt-5", true);
        until(() -> observed.main.stats().calls() == 1);
        observed.main.reset(ProviderSpec.openAi(6_000, 600_000).latency(Latency.NONE));

        assertThat(headgate("drain", "--wait", "main"))
                .isEqualTo(new GatewayProcess.Run(0, "main is drained." + System.lineSeparator()));
        assertThat(running.join().body()).contains("[DONE]");
        assertThat(gateway.usageRecord(observed.chat("gpt-5")).get("channel").asString())
                .isEqualTo("spare");

        assertThat(headgate("resume", "main").output()).contains("main is active");
        assertThat(gateway.usageRecord(observed.chat("gpt-5")).get("channel").asString())
                .isEqualTo("main");
        until(() -> gateway.output().contains("drain channel main")
                && gateway.output().contains("resume channel main"));
    }

    @Test
    void aBrokenFileDoesNotHideTheWayToTheGateway() throws Exception {
        Files.writeString(folder.resolve("broken.yaml"), "channels: [");
        assertThat(headgate("status", "--config", "broken.yaml").output()).contains("broken.yaml:1", "--admin");
    }

    @Test
    void theCommandsSayWhatWentWrong() throws Exception {
        assertFails(headgate("drain", "mian"), "No channel is named \"mian\". The channels are: main, spare.");
        assertFails(headgate("status", "--admin", gateway.adminUrl()), "asks for the admin token");
        assertFails(headgate("status", "--admin", gateway.url()), "is not a Headgate admin port");
        assertFails(
                GatewayProcess.run(folder, Map.of("HEADGATE_ADMIN_TOKEN", "wrong"), "status"),
                "refused the admin token");
        assertFails(headgate("status", "--admin", "127.0.0.1:" + Tools.freePort()), "Is the gateway running?");
    }

    private static void assertFails(GatewayProcess.Run run, String message) {
        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.output()).contains(message).hasLineCount(1);
    }
}
