package io.headgate.it.ops;

import static io.headgate.it.GatewayProcess.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.admin.RuntimeStatus;
import io.headgate.admin.metrics.Metrics;
import io.headgate.core.status.FleetStatus;
import io.headgate.core.status.SchedulerStatus;
import io.headgate.it.GatewayProcess;
import io.headgate.it.Tools;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Holds the files in config/ and docs/metrics.md to what a running gateway exports. */
class MonitoringFilesIT {
    private static final Pattern METRIC = Pattern.compile("headgate_[a-z0-9_]+");
    private static final Path CONFIG = Tools.root().resolve("config");

    @TempDir
    static Path folder;

    private static Observed observed;
    private static String scrape;

    @BeforeAll
    static void start() throws IOException {
        observed = new Observed(folder, "");
        observed.startChat("gpt-5", true).join();
        observed.chat("gpt-5");
        scrape = observed.gateway.admin("GET", "/metrics").body();
    }

    @AfterAll
    static void stop() {
        observed.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"config/alerts.yml", "config/grafana-dashboard.json", "docs/metrics.md"})
    void namesOnlyMetricsThatExist(String file) throws IOException {
        assertThat(namesIn(Files.readString(Tools.root().resolve(file))))
                .isNotEmpty()
                .isSubsetOf(namesIn(scrape + inACluster()));
    }

    @Test
    void theManualListsEveryMetric() throws IOException {
        List<String> families = scrape.lines()
                .filter(line -> line.startsWith("# TYPE "))
                .map(line -> line.split(" ", -1)[2])
                .toList();
        assertThat(namesIn(Files.readString(Tools.root().resolve("docs/metrics.md"))))
                .containsAll(families);
    }

    @Test
    void promtoolAcceptsTheScrapeTheConfigAndTheAlertsOwnTests() throws Exception {
        promtool(scrape, "check", "metrics");
        promtool("", "check", "config", CONFIG.resolve("prometheus.yml").toString());
        promtool(
                "",
                "test",
                "rules",
                Tools.root()
                        .resolve("src-it/src/test/resources/alerts-test.yml")
                        .toString());
    }

    @Test
    void prometheusScrapesTheGatewayAndCanRunEveryRuleAndPanel() throws Exception {
        Path program = Tools.require("prometheus");
        Files.copy(CONFIG.resolve("alerts.yml"), folder.resolve("alerts.yml"));
        Path config = Files.writeString(
                folder.resolve("prometheus.yml"),
                Files.readString(CONFIG.resolve("prometheus.yml"))
                        .replace("127.0.0.1:8081", "127.0.0.1:" + observed.gateway.adminPort())
                        .replace("15s", "1s"));
        int port = Tools.freePort();
        Path log = folder.resolve("prometheus.log");
        Process prometheus = new ProcessBuilder(
                        program.toString(),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + folder.resolve("tsdb"),
                        "--web.listen-address=127.0.0.1:" + port)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            until(() -> Files.readString(log).contains("Server is ready"));
            // Rates need two scrapes, rules an evaluation, and a scrape that times out blanks every series.
            await().atMost(GatewayProcess.PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .untilAsserted(() -> assertPanelsAndRulesWork(port));
        } finally {
            prometheus.destroyForcibly().waitFor();
        }
    }

    private static void assertPanelsAndRulesWork(int port) throws IOException {
        JsonNode dashboard = GatewayProcess.JSON.readTree(
                CONFIG.resolve("grafana-dashboard.json").toFile());
        for (String panel : dashboard.findValuesAsString("expr")) {
            JsonNode series = query(
                    port,
                    panel.replace("$__rate_interval", "1m")
                            .replace("$instance", ".*")
                            .replace("$channel", ".*"));
            // Some panels show only what has gone wrong, or only a cluster.
            if (!panel.endsWith("> 0") && !panel.contains("_cluster_")) {
                assertThat(series).as(panel).isNotEmpty();
            }
        }
        assertThat(ask(port, "rules").findValuesAsString("health")).isNotEmpty().containsOnly("ok");
        assertThat(ask(port, "alerts").get("alerts")).isEmpty();
    }

    /** The series that only a replica exports, without the need for a Redis. */
    private static String inACluster() {
        FleetStatus fleet =
                new FleetStatus(true, List.of(new FleetStatus.Replica("a", true, 0, 0, Map.of("main", 1.0))));
        RuntimeStatus runtime = new RuntimeStatus(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, true);
        SchedulerStatus empty = new SchedulerStatus(List.of(), List.of(), List.of(), 0);
        return new String(new Metrics().scrape(empty, fleet, runtime, true, Map.of()), UTF_8);
    }

    private static Set<String> namesIn(String text) {
        return METRIC.matcher(text).results().map(MatchResult::group).collect(Collectors.toCollection(TreeSet::new));
    }

    private static JsonNode query(int port, String promql) throws IOException {
        return ask(port, "query?query=" + URLEncoder.encode(promql, UTF_8)).get("result");
    }

    private static JsonNode ask(int port, String target) throws IOException {
        var response = GatewayProcess.send("GET", "http://127.0.0.1:" + port + "/api/v1/" + target, new byte[0])
                .join();
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return GatewayProcess.JSON.readTree(response.body()).get("data");
    }

    private static void promtool(String input, String... args) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(args));
        command.add(0, Tools.require("promtool").toString());
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
