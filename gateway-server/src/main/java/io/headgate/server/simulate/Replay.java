package io.headgate.server.simulate;

import io.headgate.core.call.WaitCause;
import io.headgate.core.config.Policy;
import io.headgate.sim.engine.Front;
import io.headgate.sim.engine.GatewayNode;
import io.headgate.sim.engine.Report;
import io.headgate.sim.engine.Simulation;
import io.headgate.sim.engine.World;
import io.headgate.sim.trace.TraceException;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.SimCall;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Plays recorded traffic through the real scheduler, against simulated providers. */
public final class Replay {
    private static final int MOST_CHART_ROWS = 24;
    private static final long[] STEP_SECONDS = {1, 2, 5, 10, 15, 30, 60, 120, 180, 300, 600, 900, 1800, 3600};

    private Replay() {}

    /** Returns the report, as text. */
    public static String run(Policy policy, List<Path> files, ReplayOptions options) throws TraceException {
        RecordedTraffic recorded = RecordedTraffic.read(files, policy);
        Workload workload = Workload.of(policy, recorded.calls(), options);
        World world = new World(options.seed());
        Providers providers = new Providers(world, workload, recorded, options);
        Map<WaitCause, Long> waited = new EnumMap<>(WaitCause.class);
        Front gateway = new GatewayNode(world, workload.policy(), providers::serving)
                .unchecked()
                .observedBy(decision -> waited.merge(decision.waitCause(), decision.waitedNanos(), Long::sum));

        List<SimCall> calls = workload.calls();
        Duration length = Duration.ofNanos(calls.getLast().atNanos())
                .truncatedTo(ChronoUnit.SECONDS)
                .plusSeconds(1);
        Report report = Simulation.run(
                world, recorded.fromUsageLog() ? withoutClientRetries(gateway) : gateway, calls, length, step(length));
        return new ReplayText(report, workload.policy(), providers, waited).write(recorded.notes());
    }

    private static Front withoutClientRetries(Front gateway) {
        return (call, reply) -> gateway.call(
                call,
                answer -> reply.accept(
                        answer instanceof Reply.Failed failed ? Reply.Failed.finalAnswer(failed.reason()) : answer));
    }

    private static Duration step(Duration length) {
        long least = (length.toSeconds() + MOST_CHART_ROWS - 1) / MOST_CHART_ROWS;
        return Duration.ofSeconds(Arrays.stream(STEP_SECONDS)
                .filter(seconds -> seconds >= least)
                .findFirst()
                .orElse((least + 3599) / 3600 * 3600));
    }
}
