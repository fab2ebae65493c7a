package io.headgate.it.overload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.it.GatewayProcess;
import io.headgate.it.RawHttp;
import io.headgate.it.ScriptedProvider;
import io.headgate.it.Tools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Offers a gateway ten times what its channel can serve, and watches its memory. bench/overload.sh runs it. */
public final class OverloadBench {
    private static final int SLOTS = 20;
    private static final int SECONDS_A_CALL = 2;
    private static final int SERVED_A_SECOND = SLOTS / SECONDS_A_CALL;
    private static final int CALLS_A_SECOND = 10 * SERVED_A_SECOND;
    private static final int CAP_MB = 512;
    private static final int ROWS = 20;

    /** Keeping 600 bytes of each call would add this much between the quarters that a ten-minute run compares. */
    private static final int ALLOWED_HEAP_GROWTH_MB = 16;

    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);

    /** Longer than a batch call may wait. */
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(5);

    private final int proxyPort = Tools.freePort();
    private final int adminPort = Tools.freePort();
    private final Timings calls = new Timings();
    private final Timings probes = new Timings();
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<byte[]> bodies = bodies();
    private final List<Long> heapMbEachSecond = new ArrayList<>();
    private volatile String metrics = "";

    private OverloadBench() {}

    /** The arguments are the launcher, an empty folder and the seconds to run. */
    public static void main(String[] args) throws Exception {
        System.exit(new OverloadBench().run(args[0], Path.of(args[1]), Integer.parseInt(args[2])) ? 0 : 1);
    }

    private boolean run(String launcher, Path folder, int seconds) throws Exception {
        ScriptedProvider provider = new ScriptedProvider();
        provider.stopRecording();
        provider.plays(call -> {
            SECONDS.sleep(SECONDS_A_CALL);
            call.json(200, ScriptedProvider.COMPLETION);
        });
        Process gateway = start(launcher, folder, provider);

        System.out.printf(
                "%d calls a second for %d s, where %d can be served.%n%n"
                        + "| Second | Resident, MB | Heap | Direct | Bodies | Calls queued | Connections | CPU, s |%n"
                        + "|--:|--:|--:|--:|--:|--:|--:|--:|%n",
                CALLS_A_SECOND, seconds, SERVED_A_SECOND);
        long startNanos = System.nanoTime();
        for (int call = 1; call <= seconds * CALLS_A_SECOND && gateway.isAlive(); call++) {
            NANOSECONDS.sleep(startNanos + SECONDS.toNanos(call) / CALLS_A_SECOND - System.nanoTime());
            call();
            if (call % CALLS_A_SECOND == 0) {
                probe();
                heapMbEachSecond.add(metric("headgate_jvm_heap_used_bytes") >> 20);
            }
            if (call % (CALLS_A_SECOND * Math.max(1, seconds / ROWS)) == 0) {
                printRow(call / CALLS_A_SECOND, gateway);
            }
        }
        Thread.sleep(PROBE_TIMEOUT.toMillis());
        if (!gateway.isAlive()) {
            System.out.println("The gateway died:\n" + Files.readString(folder.resolve("output.log")));
            return false;
        }
        long peakMb = memoryMb(gateway, "VmHWM");
        System.out.printf("%nPeak resident memory: %d MB of %d.%n", peakMb, CAP_MB);
        long earlyHeapMb = leastHeapMbInQuarter(2);
        long lateHeapMb = leastHeapMbInQuarter(4);
        System.out.printf("Least heap: %d MB in the second quarter, %d MB in the last.%n%n", earlyHeapMb, lateHeapMb);
        calls.print("Calls that have ended");
        probes.print("Asked every second");
        return peakMb <= CAP_MB
                && lateHeapMb - earlyHeapMb <= ALLOWED_HEAP_GROWTH_MB
                && !calls.anyUnanswered()
                && !probes.anyUnanswered();
    }

    /** The lowest reading is the one nearest after a collection. The queue fills in the first quarter. */
    private long leastHeapMbInQuarter(int quarter) {
        int seconds = heapMbEachSecond.size();
        return heapMbEachSecond.subList(seconds * (quarter - 1) / 4, seconds * quarter / 4).stream()
                .mapToLong(Long::longValue)
                .min()
                .orElse(0);
    }

    private Process start(String launcher, Path folder, ScriptedProvider provider) throws IOException {
        Files.writeString(folder.resolve("channels.yaml"), """
                listen: 127.0.0.1:%d
                admin: {listen: '127.0.0.1:%d'}
                data_dir: data
                channels: [{name: only, provider: openai-compatible, base_url: '%s/v1', limits: {concurrency: %d}}]
                """.formatted(proxyPort, adminPort, provider.url(), SLOTS));
        Path output = folder.resolve("output.log");
        ProcessBuilder command = new ProcessBuilder(launcher, "serve")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        command.environment().merge("JAVA_OPTS", "-XX:MaxRAM=" + CAP_MB + "m", (given, cap) -> given + " " + cap);
        Process gateway = command.start();
        Runtime.getRuntime().addShutdownHook(new Thread(gateway::destroyForcibly));
        GatewayProcess.until(
                () -> !gateway.isAlive() || Files.readString(output).contains("usage log"));
        return gateway;
    }

    /** A thousand bodies to draw from: mostly 2 KB of text, 9% of 100 KB, 0.9% of 1 MB and one of 20 MB. */
    private static List<byte[]> bodies() {
        List<byte[]> bodies = new ArrayList<>();
        Map.of(2 << 10, 900, 100 << 10, 90, 1 << 20, 9, 20 << 20, 1).forEach((bytes, count) -> {
            String json = "{\"model\":\"m\",\"messages\":[{\"role\":\"user\",\"content\":\"" + "word ".repeat(bytes / 5)
                    + "\"}]}";
            bodies.addAll(Collections.nCopies(count, json.getBytes(UTF_8)));
        });
        bodies.sort(Comparator.comparingInt(body -> body.length));
        return bodies;
    }

    /** Interactive calls take half the capacity, and batch calls offer the rest of the load. */
    private void call() {
        String priorityClass = random.nextInt(CALLS_A_SECOND) < SERVED_A_SECOND / 2 ? "interactive" : "batch";
        byte[] body = bodies.get(random.nextInt(bodies.size()));
        String head = "POST /v1/chat/completions HTTP/1.1\r\nx-headgate-class: " + priorityClass;
        calls.time(priorityClass, () -> {
            RawHttp.Message reply = exchange(proxyPort, head, body, CALL_TIMEOUT);
            return reply.status() + " " + reply.headers().getOrDefault("x-headgate-reason", "");
        });
    }

    private void probe() {
        probe(proxyPort, "/healthz", body -> {});
        probe(adminPort, "/admin/channels", body -> {});
        probe(adminPort, "/metrics", body -> metrics = body);
    }

    private void probe(int port, String path, Consumer<String> reader) {
        probes.time(path, () -> {
            RawHttp.Message reply = exchange(port, "GET " + path + " HTTP/1.1", new byte[0], PROBE_TIMEOUT);
            reader.accept(reply.body());
            return reply.status() == 200 ? "200" : Timings.UNANSWERED;
        });
    }

    private static RawHttp.Message exchange(int port, String head, byte[] body, Duration timeout) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            RawHttp wire = new RawHttp(socket);
            socket.setSoTimeout((int) timeout.toMillis());
            wire.write(head + "\r\nHost: localhost\r\nContent-Length: " + body.length + "\r\n\r\n");
            socket.getOutputStream().write(body);
            return wire.readResponse();
        }
    }

    private void printRow(int second, Process gateway) throws IOException {
        System.out.printf(
                "| %d | %d | %d | %d | %d | %d | %d | %d |%n",
                second,
                memoryMb(gateway, "VmRSS"),
                metric("headgate_jvm_heap_used_bytes") >> 20,
                metric("headgate_netty_direct_used_bytes") >> 20,
                metric("headgate_buffered_bytes") >> 20,
                metric("headgate_queue_depth"),
                metric("headgate_client_connections"),
                gateway.info().totalCpuDuration().orElseThrow().toSeconds());
    }

    private long metric(String name) {
        return (long) GatewayProcess.sumOf(metrics, name);
    }

    private static long memoryMb(Process process, String field) throws IOException {
        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) >> 10)
                .sum();
    }
}
