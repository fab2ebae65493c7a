package io.headgate.server.demo;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.core.config.ClassConfig;
import io.headgate.core.status.SchedulerStatus;
import io.headgate.server.Gateway;
import io.headgate.sim.http.LoadDriver;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.SimCall;
import io.headgate.sim.traffic.Sizes;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Sends one flood through the gateway and a copy of it straight to providers of the same size. */
public final class Demo {
    /** Traffic is drawn a piece at a time, so that a long run holds no more than a short one. */
    private static final Duration PIECE = Duration.ofSeconds(10);

    private static final double QUOTA_TPM = Side.LARGE_TPM + Side.SMALL_TPM;

    private final List<Flow> flows = List.of(
            new Flow(DemoConfig.WEB, ClassConfig.INTERACTIVE.name(), Sizes.CONVERSATION)
                    .streamed(true)
                    .tokensPerMinute(QUOTA_TPM / 2),
            new Flow(DemoConfig.JOBS, ClassConfig.BATCH.name(), Sizes.CODE).tokensPerMinute(QUOTA_TPM * 2));
    private final Screen screen;
    private final CountDownLatch stopAsked = new CountDownLatch(1);

    public Demo(PrintStream out, boolean terminal) {
        screen = new Screen(out, terminal);
    }

    /** Returns when the time is up or {@link #stop} was called, with everything closed and removed. */
    public void run(Duration duration) throws IOException, InterruptedException {
        try (TempFolder data = TempFolder.create();
                Side gated = new Side();
                Side direct = new Side();
                Gateway gateway = Gateway.start(DemoConfig.of(gated, data.path()))) {
            // The first calls would otherwise be late on both sides.
            Calls.warmUp(direct.direct());
            screen.introduce(
                    gateway.proxyAddress().getPort(), gateway.adminAddress().getPort());
            flood(gateway, gated, direct, Math.max(1, duration.toSeconds()));
        }
    }

    /** Safe from any thread. */
    public void stop() {
        stopAsked.countDown();
    }

    private void flood(Gateway gateway, Side gated, Side direct, long seconds) throws InterruptedException {
        try (LoadDriver throughGateway =
                        new LoadDriver(call -> Calls.through(gateway, call.client()), Latency.TYPICAL, gated::record);
                LoadDriver straight = new LoadDriver(call -> direct.direct(), Latency.TYPICAL, direct::record)) {
            gated.open();
            direct.open();
            long start = straight.now();
            for (long second = 0; second < seconds; second++) {
                if (second % PIECE.toSeconds() == 0) {
                    long offset = start + SECONDS.toNanos(second);
                    List<SimCall> calls = Flow.calls(flows, PIECE, second).stream()
                            .map(call -> call.at(offset + call.atNanos()))
                            .toList();
                    throughGateway.play(calls);
                    straight.play(calls);
                }
                if (stopAsked.await(start + SECONDS.toNanos(second + 1) - straight.now(), NANOSECONDS)) {
                    return;
                }
                int queued = gateway.status().queues().stream()
                        .mapToInt(SchedulerStatus.QueueStatus::calls)
                        .sum();
                screen.update(second + 1, second + 1 == seconds, gated, queued, direct);
            }
        }
    }
}
