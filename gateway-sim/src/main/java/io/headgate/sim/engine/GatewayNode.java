package io.headgate.sim.engine;

import io.headgate.core.admission.Decision;
import io.headgate.core.admission.Scheduler;
import io.headgate.core.config.Policy;
import io.headgate.core.status.SchedulerStatus;
import io.headgate.sim.provider.SimProvider;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.SimCall;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** One gateway process: the real scheduler, with a timer and the simulated network where the server has Netty. */
public final class GatewayNode implements Front {
    private static final int MAX_TICKS_PER_INSTANT = 10_000;

    /** One entry into the scheduler, as under the server's lock. */
    public interface Entry {
        void run(Scheduler scheduler, long now, List<Decision> out);
    }

    final World world;
    final Function<Decision.Granted, SimProvider> providers;

    private final VirtualClock clock;
    private final Scheduler scheduler;
    private final long originNanos;
    private final double clockRate;
    private boolean checked = true;
    private Consumer<Decision> observer = decision -> {};
    private long timerNanos = Long.MAX_VALUE;
    private long lastTickNanos;
    private int ticksThisInstant;

    /** Each channel calls the world's provider that is named as its account. */
    public GatewayNode(World world, Policy policy) {
        this(world, policy, 0, 1);
    }

    /** A node whose clock starts at {@code originNanos} and runs at {@code clockRate} times the world's. */
    public GatewayNode(World world, Policy policy, long originNanos, double clockRate) {
        this(world, policy, granted -> world.provider(granted.channel().account()), originNanos, clockRate);
    }

    public GatewayNode(World world, Policy policy, Function<Decision.Granted, SimProvider> providers) {
        this(world, policy, providers, 0, 1);
    }

    private GatewayNode(
            World world,
            Policy policy,
            Function<Decision.Granted, SimProvider> providers,
            long originNanos,
            double clockRate) {
        this.originNanos = originNanos;
        this.clockRate = clockRate;
        this.world = world;
        this.providers = providers;
        clock = world.clock();
        scheduler = new Scheduler(policy, world.newRandom(), now());
    }

    private long now() {
        return originNanos + clock.now() + (long) (clock.now() * (clockRate - 1));
    }

    /** Skips the invariants, whose cost grows with the queue. */
    public GatewayNode unchecked() {
        checked = false;
        return this;
    }

    public GatewayNode observedBy(Consumer<Decision> decisions) {
        observer = decisions;
        return this;
    }

    @Override
    public Runnable call(SimCall call, Consumer<Reply> reply) {
        GatewayCall gatewayCall = new GatewayCall(this, call, reply);
        gatewayCall.submit();
        return gatewayCall::hangUp;
    }

    /** Runs {@code entry}, checks the invariants, sets the timer and hands out the decisions. */
    public void enter(Entry entry) {
        List<Decision> decisions = new ArrayList<>();
        entry.run(scheduler, now(), decisions);
        if (checked) {
            scheduler.checkInvariants(now());
        }
        long wake = scheduler.nextWakeNanos();
        if (wake < timerNanos) {
            timerNanos = wake;
            clock.after((long) Math.ceil((wake - now()) / clockRate), () -> tick(wake));
        }
        for (Decision decision : decisions) {
            observer.accept(decision);
            decision.call().listener().accept(decision);
        }
    }

    public SchedulerStatus status() {
        return scheduler.status(now());
    }

    @Override
    public void checkDrained() {
        SchedulerStatus status = status();
        if (status.channels().stream().anyMatch(channel -> channel.inFlight() != 0)
                || status.queues().stream().anyMatch(queue -> queue.calls() != 0 || queue.bytes() != 0)) {
            throw new IllegalStateException("every client is done, but the scheduler still holds calls: " + status);
        }
    }

    private void tick(long dueNanos) {
        if (dueNanos != timerNanos) {
            return;
        }
        timerNanos = Long.MAX_VALUE;
        ticksThisInstant = clock.now() == lastTickNanos ? ticksThisInstant + 1 : 0;
        lastTickNanos = clock.now();
        if (ticksThisInstant > MAX_TICKS_PER_INSTANT) {
            throw new IllegalStateException("the scheduler keeps asking to be woken at a time that has come");
        }
        enter(Scheduler::tick);
    }
}
