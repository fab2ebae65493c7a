package io.headgate.it.faults;

import static io.headgate.it.GatewayProcess.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.it.GatewayProcess;
import io.headgate.it.ScriptedProvider;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/**
 * Clients, a provider and an operator all misbehave at once. The seed fixes what each call's client and provider do;
 * how the calls interleave is up to the machine. {@code -Dfaults.calls} sets the calls for each transport, and {@code
 * -Dfaults.seed} the seed.
 */
class FaultsIT {
    private static final int CALLS = Integer.getInteger("faults.calls", 4000);
    private static final long SEED = Long.getLong("faults.seed", 1);
    private static final int CLIENTS = 128;

    private static final List<String> RESERVATIONS = List.of("headgate_reserved_requests", "headgate_reserved_tokens");

    private static final List<String> MUST_RETURN_TO_ZERO = List.of(
            "headgate_channel_in_flight",
            "headgate_reserved_requests",
            "headgate_reserved_tokens",
            "headgate_queue_depth",
            "headgate_queue_bytes",
            "headgate_buffered_bytes",
            "headgate_held_reply_bytes",
            "headgate_client_connections",
            "headgate_provider_connections");

    private final CallBook book = new CallBook(SEED, CALLS);
    private final SplittableRandom random = new SplittableRandom(SEED);
    private final AtomicInteger started = new AtomicInteger();
    private final List<String> neverAboveZero = new ArrayList<>(RESERVATIONS);

    /** A transport that this machine lacks falls back to the next. */
    static String[] transports() {
        return System.getProperty("faults.transports", "io_uring,epoll,nio").split(",", -1);
    }

    @ParameterizedTest
    @MethodSource("transports")
    void everyCallEndsOnceWithItsOwnReplyAndLeavesNothingBehind(String transport, @TempDir Path folder)
            throws Exception {
        try (ScriptedProvider provider = new ScriptedProvider()) {
            provider.stopRecording();
            provider.plays(new FaultyProvider(SEED, book));
            RestlessOperator operator = new RestlessOperator(provider, random.split());
            try (GatewayProcess gateway =
                    GatewayProcess.start(folder, operator.nextConfig(), Map.of(), jvmOptions(transport))) {
                long idleSockets = sockets(gateway);
                makeAllCalls(gateway, operator);
                assertThat(book.problems()).isEmpty();
                assertThat(neverAboveZero).isEmpty();

                for (String gauge : MUST_RETURN_TO_ZERO) {
                    assertThat(gateway.admin("GET", "/metrics").body()).contains("\n" + gauge);
                    await(gauge).atMost(GatewayProcess.PATIENCE).until(() -> gateway.metric(gauge), sum -> sum == 0);
                }
                assertNoClientHasACall(gateway);
                until(() -> provider.running() == 0);
                // The test's own connections to the admin port stay open.
                until(() -> sockets(gateway) <= idleSockets + 2);
            }
        }
        Map<String, Integer> endings = book.audit(folder.resolve("usage.jsonl"));
        System.out.println(CALLS + " calls, seed " + SEED + ", " + transport + ": " + endings);
        assertThat(book.problems()).isEmpty();
        assertThat(endings).containsKeys("served", "failed", "refused", "aborted", "cancelled");
        assertThat(endings.get("served")).as("calls served").isGreaterThan(CALLS / 4);
        assertThat(endings.get("reason invalid_api_key").longValue()).isEqualTo(callsWithAWrongKey());
    }

    private static void assertNoClientHasACall(GatewayProcess gateway) {
        JsonNode clients = GatewayProcess.JSON.readTree(
                gateway.admin("GET", "/admin/clients").body());
        for (String calls : List.of("queued", "in_flight")) {
            assertThat(clients.findValuesAsString(calls)).as(calls).containsOnly("0");
        }
    }

    /** A long run is worth compiling well. It traces only some buffers, and still counts them all. */
    private static String[] jvmOptions(String transport) {
        boolean isLong = CALLS > 50_000;
        return new String[] {
            "-Dheadgate.transport=" + transport,
            "-XX:ActiveProcessorCount=3",
            "-XX:TieredStopAtLevel=" + (isLong ? 4 : 1),
            "-Dio.netty.leakDetection.level=" + (isLong ? "simple" : "paranoid")
        };
    }

    private void makeAllCalls(GatewayProcess gateway, RestlessOperator operator) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
        try {
            List<Future<?>> clients = new ArrayList<>();
            for (int i = 0; i < CLIENTS; i++) {
                String key = RestlessOperator.KEYS.get(i % 4 == 0 ? 1 : 0);
                FaultyClient client = new FaultyClient(gateway.port(), key, book, random.split());
                clients.add(threads.submit(() -> keepCalling(client)));
            }
            while (!clients.stream().allMatch(Future::isDone)) {
                operator.meddle(gateway);
                neverAboveZero.removeIf(gauge -> gateway.metric(gauge) > 0);
            }
            for (Future<?> client : clients) {
                client.get();
            }
        } finally {
            started.set(CALLS);
            threads.shutdownNow();
        }
    }

    private Void keepCalling(FaultyClient client) throws IOException, InterruptedException {
        for (int number; book.problems().isEmpty() && (number = started.getAndIncrement()) < CALLS; ) {
            MarkedCall call = MarkedCall.of(SEED, number);
            try {
                client.make(call);
            } catch (IOException e) {
                book.report(call, e.toString());
            }
        }
        if (book.problems().isEmpty()) {
            client.finish();
        }
        return null;
    }

    private static long callsWithAWrongKey() {
        return IntStream.range(0, CALLS)
                .filter(number -> MarkedCall.of(SEED, number).habit() == Habit.HAS_A_WRONG_KEY)
                .count();
    }

    /** As the kernel counts them, so on Linux only; elsewhere the gauges have to do. */
    private static long sockets(GatewayProcess gateway) {
        File[] descriptors = new File("/proc/" + gateway.process().pid() + "/fd").listFiles();
        return Stream.ofNullable(descriptors)
                .flatMap(Stream::of)
                .filter(FaultsIT::isSocket)
                .count();
    }

    private static boolean isSocket(File descriptor) {
        try {
            return Files.readSymbolicLink(descriptor.toPath()).toString().startsWith("socket:");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
