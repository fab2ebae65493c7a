package io.headgate.it.bench;

import io.headgate.sim.http.Destination;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.HeaderStyle;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.SimCall;
import io.headgate.sim.traffic.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Floods three gateways that share a redis-server, with interactive calls reaching one and batch calls the other two.
 * Run it through src-it/bench/cluster.sh.
 */
public final class ClusterBenchmark {
    private static final long LARGE_TPM = 1_200_000;
    private static final long SMALL_TPM = 600_000;
    private static final long AMPLE_RPM = 10_000;
    private static final double NEARLY_EMPTY = 0.02;
    private static final int SLOTS = 10;
    private static final int REPLICAS = 3;
    private static final Duration JOIN_LIMIT = Duration.ofSeconds(60);

    /** {@code limits} is what the operator types in. */
    private record Channel(ProviderSpec provider, String limits) {}

    private final Path out;
    private final Duration length;

    private ClusterBenchmark(Path out, Duration length) {
        this.out = out;
        this.length = length;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Duration length = Duration.ofSeconds(Long.parseLong(System.getenv().getOrDefault("RUN_SECONDS", "40")));
        new ClusterBenchmark(Path.of(args[0]).toAbsolutePath(), length).run();
    }

    private void run() throws IOException, InterruptedException {
        try (ProviderServer provider = ProviderServer.start(ProviderSpec.of().latency(Latency.NONE))) {
            QuotaBenchmark.warmUp(call -> Destination.of(provider.baseUrl(), "any"), 200);
        }
        System.out.println("| | 429s | quota used | interactive on time | most calls at once |\n|---|--:|--:|--:|--:|");
        List<SimCall> byTokens =
                new Flood(Sizes.CONVERSATION, Sizes.CODE, length).calls(LARGE_TPM + SMALL_TPM, Work::promptTokens);
        row("Provider sends headers", byTokens, List.of(reporting(LARGE_TPM), reporting(SMALL_TPM)));
        row("No headers, limits typed in", byTokens, List.of(silent(LARGE_TPM), silent(SMALL_TPM)));
        List<SimCall> bySlots = new Flood(Sizes.CONVERSATION, Sizes.CONVERSATION, length)
                .calls(SLOTS * 60e9, work -> Latency.TYPICAL.nanosFor(work.outputTokens()));
        row(
                "A concurrency limit of " + SLOTS,
                bySlots,
                List.of(new Channel(ProviderSpec.of().concurrencyCap(SLOTS), "{concurrency: " + SLOTS + "}")));
    }

    private static Channel reporting(long tpm) {
        return new Channel(ProviderSpec.openAi(AMPLE_RPM, tpm).startingLevel(NEARLY_EMPTY), "{}");
    }

    private static Channel silent(long tpm) {
        return new Channel(
                reporting(tpm).provider().headers(HeaderStyle.NONE), "{rpm: %s, tpm: %s}".formatted(AMPLE_RPM, tpm));
    }

    private void row(String name, List<SimCall> calls, List<Channel> channels)
            throws IOException, InterruptedException {
        if (!Pattern.compile(System.getenv().getOrDefault("ONLY", ""))
                .matcher(name)
                .find()) {
            return;
        }
        Path dir = Files.createTempDirectory(out, "run-");
        List<ProviderServer> providers = channels.stream()
                .map(channel -> ProviderServer.start(channel.provider()))
                .toList();
        List<Server> replicas = new ArrayList<>();
        int redisPort = Server.freePort();
        ProcessBuilder redisServer =
                new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + redisPort, "--save", "");
        Server redis = Server.start(redisServer, dir, redisPort);
        try (redis) {
            for (int i = 0; i < REPLICAS; i++) {
                replicas.add(startReplica(
                        Files.createDirectory(dir.resolve("replica-" + i)), redisPort, channels, providers));
            }
            for (int i = 0; i < providers.size(); i++) {
                providers.get(i).reset(channels.get(i).provider());
            }
            print(play(name, calls, replicas, providers));
        } finally {
            replicas.forEach(Server::close);
            providers.forEach(ProviderServer::close);
        }
    }

    private static Server startReplica(Path dir, int redisPort, List<Channel> channels, List<ProviderServer> providers)
            throws IOException, InterruptedException {
        StringBuilder rest =
                new StringBuilder("cluster: {redis: \"redis://127.0.0.1:" + redisPort + "\"}\nchannels:\n");
        for (int i = 0; i < channels.size(); i++) {
            rest.append("  - {name: c%s, provider: openai, base_url: \"%s\", api_key: simulated, limits: %s}\n"
                    .formatted(i, providers.get(i).baseUrl(), channels.get(i).limits()));
        }
        Server replica = HeadgateContender.serve(dir, rest.toString());
        long deadline = System.nanoTime() + JOIN_LIMIT.toNanos();
        while (!Files.readString(dir.resolve("output.log")).contains("Joined the cluster")) {
            if (System.nanoTime() > deadline) {
                replica.close();
                throw new IOException("a replica did not join; see " + dir);
            }
            Thread.sleep(100);
        }
        return replica;
    }

    private Flood.Score play(String name, List<SimCall> calls, List<Server> replicas, List<ProviderServer> providers)
            throws InterruptedException {
        AtomicInteger turn = new AtomicInteger();
        Function<SimCall, Destination> balancer = call -> {
            int replica = call.priorityClass().equals("interactive") ? 0 : 1 + turn.getAndIncrement() % (REPLICAS - 1);
            return Destination.of(replicas.get(replica).baseUrl(), Flood.keyOf(call.client()));
        };
        return new Flood(Sizes.CONVERSATION, Sizes.CODE, length)
                .play(
                        name,
                        calls,
                        balancer,
                        () -> providers.stream()
                                .map(ProviderServer::stats)
                                .reduce(ProviderStats.NONE, ProviderStats::plus));
    }

    private static void print(Flood.Score score) {
        System.out.printf(
                Locale.ROOT,
                "| %s | %.1f%% | %.1f%% | %.1f%% | %d |%n",
                score.name(),
                100 * score.providers().throttledShare(),
                100 * score.providers().quotaUsed(),
                100 * score.onTime(),
                score.providers().peakInFlight());
    }
}
