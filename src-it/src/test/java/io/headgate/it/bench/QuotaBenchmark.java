package io.headgate.it.bench;

import io.headgate.sim.http.Destination;
import io.headgate.sim.http.LoadDriver;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.HeaderStyle;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.provider.Quota;
import io.headgate.sim.provider.Work;
import io.headgate.sim.trace.CsvTrace;
import io.headgate.sim.trace.Recording;
import io.headgate.sim.trace.TraceException;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.Results;
import io.headgate.sim.traffic.SimCall;
import io.headgate.sim.traffic.Sizes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Floods each gateway in turn over loopback, and writes quota.md and quota.svg. Run it through src-it/bench/quota.sh,
 * which describes its arguments and variables.
 */
public final class QuotaBenchmark {
    private static final List<Long> PROVIDER_TPM = List.of(1_200_000L, 600_000L);
    private static final long QUOTA_TPM = 1_800_000;
    private static final long AMPLE_RPM = 10_000;
    private static final double NEARLY_EMPTY = 0.02;
    private static final int LIMIT_REQ_PER_SECOND = 20;
    private static final int LIMIT_CONN = 40;

    private final Path out;
    private final Flood flood;
    private final Pattern wanted = Pattern.compile(System.getenv().getOrDefault("ONLY", ""));
    private final List<String> leftOut = new ArrayList<>();

    private QuotaBenchmark(Path out, Flood flood) {
        this.out = out;
        this.flood = flood;
    }

    public static void main(String[] args) throws IOException, InterruptedException, TraceException {
        Duration length = Duration.ofSeconds(Long.parseLong(System.getenv().getOrDefault("RUN_SECONDS", "40")));
        Flood flood = args.length > 1
                ? new Flood(sizes(Path.of(args[1]), "*conv*.csv"), sizes(Path.of(args[1]), "*code*.csv"), length)
                : new Flood(Sizes.CONVERSATION, Sizes.CODE, length);
        new QuotaBenchmark(Path.of(args[0]).toAbsolutePath(), flood).run();
    }

    private void run() throws IOException, InterruptedException {
        try (ProviderServer provider = ProviderServer.start(ProviderSpec.of().latency(Latency.NONE))) {
            warmUp(call -> Destination.of(provider.baseUrl(), "any"), 200);
        }
        List<SimCall> calls = flood.calls(QUOTA_TPM, Work::promptTokens);
        long batchCalls =
                calls.stream().filter(call -> call.client().equals("jobs")).count();
        // A quarter of the batch calls would fill the half of the quota that is left; this keeps 5% of that spare.
        double batchRateThatFits = 0.95 * batchCalls / 4 / flood.length().toSeconds();
        List<Flood.Score> peers = new ArrayList<>();
        for (Contender contender : List.of(
                new HeadgateContender(),
                Nginx.withFailover(),
                Nginx.pacingBatch(batchRateThatFits),
                new Portkey(),
                new LiteLlm())) {
            measure(contender.name(), peers, dir -> race(contender, calls, dir));
        }

        List<Flood.Score> limiters = new ArrayList<>();
        Nginx byRate = Nginx.limitReq(LIMIT_REQ_PER_SECOND);
        ProviderSpec countsCalls = ProviderSpec.of(Quota.requestsPerMinute(LIMIT_REQ_PER_SECOND * 60));
        measure(
                byRate.name(),
                limiters,
                dir -> behind(byRate, countsCalls, flood.calls(LIMIT_REQ_PER_SECOND * 60, work -> 1), dir));
        Nginx bySlots = Nginx.limitConn(LIMIT_CONN);
        ProviderSpec countsSlots = ProviderSpec.of().concurrencyCap(LIMIT_CONN);
        List<SimCall> slotCalls = new Flood(flood.interactive(), flood.interactive(), flood.length())
                .calls(LIMIT_CONN * 60e9, work -> Latency.TYPICAL.nanosFor(work.outputTokens()));
        measure(bySlots.name(), limiters, dir -> behind(bySlots, countsSlots, slotCalls, dir));

        String tables = ScoreTables.markdown(peers, limiters, leftOut);
        Files.writeString(out.resolve("quota.md"), tables);
        Files.writeString(out.resolve("quota.svg"), ScoreChart.svg(peers));
        System.out.print("\n" + tables + "\nWrote quota.md and quota.svg in " + out + "\n");
    }

    private interface Run {
        Flood.Score in(Path dir) throws IOException, InterruptedException;
    }

    private void measure(String name, List<Flood.Score> scores, Run run) throws InterruptedException {
        if (!wanted.matcher(name).find()) {
            return;
        }
        System.out.println("Running " + name);
        try {
            scores.add(run.in(Files.createTempDirectory(out, name.replaceAll("\\W+", "-") + "-")));
        } catch (IOException e) {
            leftOut.add(name + " is left out: " + e.getMessage());
            System.out.println(leftOut.get(leftOut.size() - 1));
        }
    }

    private Flood.Score race(Contender contender, List<SimCall> calls, Path dir)
            throws IOException, InterruptedException {
        ProviderSpec forWarmUp = ProviderSpec.of().latency(Latency.NONE);
        try (ProviderServer large = ProviderServer.start(forWarmUp);
                ProviderServer small = ProviderServer.start(forWarmUp)) {
            List<Contender.Upstream> upstreams = List.of(
                    new Contender.Upstream(large.baseUrl(), PROVIDER_TPM.get(0)),
                    new Contender.Upstream(small.baseUrl(), PROVIDER_TPM.get(1)));
            try (Server server = contender.start(upstreams, dir)) {
                Function<SimCall, Destination> gateway =
                        call -> new Destination(server.baseUrl(), contender.headers(call, upstreams));
                if (contender.warmedUp()) {
                    warmUp(gateway, 20);
                }
                large.reset(ProviderSpec.openAi(AMPLE_RPM, PROVIDER_TPM.get(0)).startingLevel(NEARLY_EMPTY));
                small.reset(ProviderSpec.openAi(AMPLE_RPM, PROVIDER_TPM.get(1)).startingLevel(NEARLY_EMPTY));
                return flood.play(
                        contender.name(), calls, gateway, () -> large.stats().plus(small.stats()));
            }
        }
    }

    /** Headgate in front of an nginx limiter. The provider behind that has the same limit, to measure its use. */
    private Flood.Score behind(Nginx limiter, ProviderSpec meter, List<SimCall> calls, Path dir)
            throws IOException, InterruptedException {
        Path nginxDir = Files.createDirectory(dir.resolve("nginx"));
        Contender headgate = new HeadgateContender();
        try (ProviderServer provider =
                        ProviderServer.start(meter.headers(HeaderStyle.NONE).withoutHints());
                Server nginx = limiter.start(List.of(new Contender.Upstream(provider.baseUrl(), 1)), nginxDir);
                Server server = headgate.start(List.of(new Contender.Upstream(nginx.baseUrl(), 1)), dir)) {
            provider.reset(meter);
            return flood.play(
                    limiter.name(),
                    calls,
                    call -> new Destination(server.baseUrl(), headgate.headers(call, List.of())),
                    () -> withRefusalsOf(nginxDir.resolve(Nginx.STATUS_LOG), provider.stats()));
        }
    }

    private static ProviderStats withRefusalsOf(Path statusLog, ProviderStats passed) {
        try {
            long byNginx = Collections.frequency(Files.readAllLines(statusLog), "429") - passed.throttled();
            return passed.plus(new ProviderStats(byNginx, byNginx, 0, 0, 0, Map.of()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void warmUp(Function<SimCall, Destination> gateway, int callsPerSecond)
            throws IOException, InterruptedException {
        Flow small = new Flow("web", "interactive", Sizes.fixed(10, 1)).callsPerSecond(callsPerSecond);
        List<SimCall> calls = Flow.calls(List.of(small), Duration.ofSeconds(2), 1);
        Results results = LoadDriver.run(calls, gateway, Latency.NONE, Duration.ofSeconds(30));
        if (results.served().count() < calls.size()) {
            throw new IOException("it failed calls to a healthy provider: " + results.failures());
        }
    }

    private static Sizes sizes(Path folder, String glob) throws IOException, TraceException {
        Recording recording = new Recording();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
            for (Path file : files) {
                try (BufferedReader text = Files.newBufferedReader(file)) {
                    CsvTrace.read(file, text, recording);
                }
            }
        }
        List<SimCall> calls = recording.calls();
        if (calls.isEmpty()) {
            throw new TraceException(folder + " holds no trace named " + glob);
        }
        return Sizes.drawnFrom(calls);
    }
}
