package io.headgate.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.sim.http.Destination;
import io.headgate.sim.http.LoadDriver;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.Results;
import io.headgate.sim.traffic.SimCall;
import io.headgate.sim.traffic.Sizes;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The jar under a flood that asks for over two minutes' quota in three seconds, so that the outcome is the same on a
 * slow machine. How well it does at a steady overload is for the benchmark to show.
 */
class FloodIT {
    private static final String CONFIG = """
            channels:
              - {name: large, provider: openai, base_url: "%s", api_key: "${LARGE_KEY}"}
              - {name: small, provider: openai, base_url: "%s", api_key: "${SMALL_KEY}"}
            classes:
              interactive: {max_wait: 60s}
              batch: {max_wait: 5s}
            clients:
              - {name: web, key: flood-test-key-of-web}
              - {name: jobs, key: flood-test-key-of-jobs, class: batch}
            """;
    private static final Map<String, String> KEYS = Map.of("LARGE_KEY", "large-key", "SMALL_KEY", "small-key");
    private static final List<SimCall> CALLS = Flow.calls(
            List.of(
                    new Flow("web", "interactive", Sizes.fixed(300, 20))
                            .streamed(true)
                            .callsPerSecond(7),
                    new Flow("jobs", "batch", Sizes.fixed(2000, 5)).callsPerSecond(70)),
            Duration.ofSeconds(3),
            1);

    @AutoClose
    private final ProviderServer large = ProviderServer.start(mostlySpent(120_000));

    @AutoClose
    private final ProviderServer small = ProviderServer.start(mostlySpent(60_000));

    @TempDir
    Path folder;

    @Test
    void servesEveryInteractiveCallShedsBatchAndLeavesALogThatReplays() throws Exception {
        Path usageLog;
        try (GatewayProcess gateway =
                GatewayProcess.start(folder, CONFIG.formatted(large.baseUrl(), small.baseUrl()), KEYS)) {
            large.reset(mostlySpent(120_000));
            small.reset(mostlySpent(60_000));

            Results results = flood(gateway);

            assertThat(results.ofClass("interactive").failures()).isEmpty();
            assertThat(results.failures().keySet()).isSubsetOf("predicted_wait", "wait_timeout", "unfinished");
            assertThat(large.stats().throttled() + small.stats().throttled()).isLessThan(CALLS.size() / 20);
            GatewayProcess.until(() -> gateway.metric("headgate_channel_in_flight") == 0);
            usageLog = gateway.dataDir().resolve("usage-" + gateway.port() + ".jsonl");
        }

        assertThat(GatewayProcess.run(folder, Map.of(), "simulate", usageLog.toString())
                        .output())
                .containsPattern("large / sim-model +120,000 tokens per min +log")
                .contains("The limit that binds: tokens per min");
    }

    @Test
    void theSameFloodWithNoGatewayIsMostlyThrottled() throws InterruptedException {
        large.reset(mostlySpent(180_000).withoutHints());

        LoadDriver.run(CALLS, call -> Destination.of(large.baseUrl(), "any"), Latency.TYPICAL, GatewayProcess.PATIENCE);

        assertThat(large.stats().throttled()).isGreaterThan(CALLS.size() / 2);
    }

    /** Runs until every interactive call has ended, and batch calls have been both served and shed. */
    private static Results flood(GatewayProcess gateway) {
        URI baseUrl = URI.create(gateway.url() + "/v1");
        long interactive =
                CALLS.stream().filter(call -> call.client().equals("web")).count();
        Results results = new Results(new CopyOnWriteArrayList<>());
        try (LoadDriver driver = new LoadDriver(
                call -> Destination.of(baseUrl, "flood-test-key-of-" + call.client()),
                Latency.TYPICAL,
                results.all()::add)) {
            driver.play(CALLS);
            GatewayProcess.until(() -> results.ofClass("interactive").count() == interactive
                    && results.ofClass("batch").served().count() > 0
                    && gateway.usageLog().contains("\"outcome\":\"refused\""));
        }
        return results;
    }

    private static ProviderSpec mostlySpent(long tpm) {
        return ProviderSpec.openAi(10_000, tpm).startingLevel(0.1);
    }
}
