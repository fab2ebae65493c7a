package io.headgate.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.it.leaks.OpenBuffers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The packaged jar, serving on free loopback ports. Closing it fails the test if it leaked a buffer or hit a bug. */
public final class GatewayProcess implements AutoCloseable {
    public static final JsonMapper JSON = new JsonMapper();
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public record Run(int exitCode, String output) {}

    private final Path folder;
    private final Map<String, String> env;
    private final List<String> jvmOptions;
    private final int port = Tools.freePort();
    private final int adminPort = Tools.freePort();
    private Process process;
    private OpenBuffers openBuffers;

    private GatewayProcess(Path folder, Map<String, String> env, List<String> jvmOptions) {
        this.folder = folder;
        this.env = env;
        this.jvmOptions = jvmOptions;
    }

    /**
     * Writes channels.yaml into {@code folder} and serves it. The listeners are added to {@code yaml}, unless it sets
     * them itself, as {@code $LISTEN} and {@code $ADMIN_LISTEN}.
     */
    public static GatewayProcess start(Path folder, String yaml) throws IOException {
        return start(folder, yaml, Map.of());
    }

    public static GatewayProcess start(Path folder, String yaml, Map<String, String> env, String... jvmOptions)
            throws IOException {
        GatewayProcess gateway = new GatewayProcess(folder, env, List.of(jvmOptions));
        gateway.writeConfig(yaml);
        gateway.launch();
        return gateway;
    }

    /** Runs another command of the jar to its end. */
    public static Run run(Path folder, Map<String, String> env, String... args)
            throws IOException, InterruptedException {
        Process process = command(folder, env, List.of(), args).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Run(process.waitFor(), output);
    }

    private static ProcessBuilder command(
            Path folder, Map<String, String> env, List<String> jvmOptions, String... args) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--sun-misc-unsafe-memory-access=allow",
                "-Dio.netty.leakDetection.level=paranoid",
                "-Dio.netty.leakDetection.targetRecords=0"));
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-jar",
                Tools.root().resolve("gateway-server/target/headgate.jar").toString()));
        command.addAll(List.of(args));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        // No real key or proxy of the person running the tests may lead a call off this machine.
        builder.environment().keySet().removeIf(name -> name.matches("(?i).*(_API_KEY|_BASE_URL|_PROXY)|HEADGATE_.*"));
        // The JVM would announce these in the output that tests compare.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        builder.environment().putAll(env);
        return builder;
    }

    public void writeConfig(String yaml) throws IOException {
        String listeners = (yaml.contains("$LISTEN") ? "" : "listen: $LISTEN\n")
                + (yaml.contains("$ADMIN_LISTEN") ? "" : "admin:\n  listen: $ADMIN_LISTEN\n");
        Files.createDirectories(folder);
        Files.writeString(
                configFile(),
                (listeners + yaml)
                        .replace("$LISTEN", "127.0.0.1:" + port)
                        .replace("$ADMIN_LISTEN", "127.0.0.1:" + adminPort));
    }

    /** Starts the process again, on the same ports and files. */
    public void launch() throws IOException {
        if (process != null) {
            checkLastRun();
        }
        openBuffers = new OpenBuffers(folder);
        List<String> options = new ArrayList<>(jvmOptions);
        options.add(openBuffers.jvmOption());
        process = command(folder, env, options, "serve")
                .redirectOutput(folder.resolve("output.log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        until(() -> !process.isAlive() || output().contains("usage log"));
        assertThat(process.isAlive()).as(this::output).isTrue();
    }

    public static void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(condition);
    }

    public Path configFile() {
        return folder.resolve("channels.yaml");
    }

    public Path dataDir() {
        return folder.resolve("headgate-data");
    }

    public int port() {
        return port;
    }

    public int adminPort() {
        return adminPort;
    }

    /** Without /v1. */
    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public String adminUrl() {
        return "http://127.0.0.1:" + adminPort;
    }

    public Process process() {
        return process;
    }

    /** Standard output and error so far. */
    public String output() {
        try {
            return Files.readString(folder.resolve("output.log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** {@code headers} are names and values in turn. */
    public CompletableFuture<HttpResponse<String>> postAsync(String path, String json, String... headers) {
        return send("POST", url() + path, json.getBytes(UTF_8), headers);
    }

    public HttpResponse<String> post(String path, String json, String... headers) {
        return postAsync(path, json, headers).join();
    }

    public HttpResponse<String> get(String path, String... headers) {
        return send("GET", url() + path, new byte[0], headers).join();
    }

    public HttpResponse<String> admin(String method, String path, String... headers) {
        return send(method, adminUrl() + path, new byte[0], headers).join();
    }

    public static CompletableFuture<HttpResponse<String>> send(
            String method, String url, byte[] body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url))
                .timeout(PATIENCE)
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                .header("content-type", "application/json");
        for (int i = 0; i < headers.length; i += 2) {
            request.setHeader(headers[i], headers[i + 1]);
        }
        return HTTP.sendAsync(request.build(), BodyHandlers.ofString());
    }

    /** The sum of the series of this name whose labels hold every one of the given texts. */
    public double metric(String name, String... labelTexts) {
        return sumOf(admin("GET", "/metrics").body(), name, labelTexts);
    }

    public static double sumOf(String scrape, String name, String... labelTexts) {
        return scrape.lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .filter(line -> Stream.of(labelTexts).allMatch(line::contains))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    /** The usage log's line for a request id, once it has been written. */
    public JsonNode usageRecord(String requestId) throws IOException {
        until(() -> usageLog().contains(requestId));
        return JSON.readTree(usageLog()
                .lines()
                .filter(line -> line.contains(requestId))
                .findFirst()
                .orElseThrow());
    }

    /** The lines that have been written whole. */
    public String usageLog() throws IOException {
        Path file = dataDir().resolve("usage-" + port + ".jsonl");
        String text = Files.exists(file) ? Files.readString(file) : "";
        return text.substring(0, text.lastIndexOf('\n') + 1);
    }

    /** As kill -9 does. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Sends SIGTERM, and checks the output of the whole run. */
    @Override
    public void close() {
        process.destroy();
        try {
            process.onExit().orTimeout(PATIENCE.toSeconds(), SECONDS).join();
        } finally {
            process.destroyForcibly();
        }
        checkLastRun();
    }

    private void checkLastRun() {
        assertThat(output()).doesNotContain("LEAK:", "internal error", "\tat io.headgate");
        // A process that was killed had no chance to release anything.
        if (!process.isAlive() && process.exitValue() == 0) {
            assertThat(openBuffers.count()).as("buffers never released").isZero();
        }
    }
}
