package io.headgate.sim.scenario;

import io.headgate.core.admission.FleetMember;
import io.headgate.core.admission.Scheduler;
import io.headgate.core.fleet.Entry;
import io.headgate.core.fleet.Report;
import io.headgate.sim.engine.GatewayNode;
import io.headgate.sim.engine.VirtualClock;
import io.headgate.sim.engine.World;
import java.util.List;
import java.util.random.RandomGenerator;

/** A gateway node that does its rounds with a {@link SimStore}, over a link that can be cut. */
final class SimReplica {
    private static final long TIMEOUT_NANOS = 600_000_000;

    final GatewayNode node;

    private final VirtualClock clock;
    private final RandomGenerator random;
    private final SimStore store;
    private FleetMember member;
    private boolean linked = true;
    private boolean dead;

    SimReplica(World world, GatewayNode node, SimStore store, String id, int assumedSize) {
        this.node = node;
        this.store = store;
        clock = world.clock();
        random = world.newRandom();
        node.enter((scheduler, now, out) -> member = scheduler.join(id, assumedSize, now));
        clock.after(delayNanos(), this::round);
    }

    FleetMember member() {
        return member;
    }

    void link(boolean up) {
        linked = up;
    }

    /** It writes no more reports and starts no more calls. */
    void kill() {
        dead = true;
        node.enter(Scheduler::refuseWaiting);
    }

    boolean isDead() {
        return dead;
    }

    private void round() {
        if (!dead) {
            node.enter((scheduler, now, out) -> send(member.report(now)));
        }
    }

    private void send(Report report) {
        if (!linked) {
            clock.after(TIMEOUT_NANOS, () -> end((scheduler, now, out) -> member.exchangeFailed(now, out)));
            return;
        }
        clock.after(delayNanos(), () -> {
            List<Entry> entries = store.exchange(report);
            clock.after(delayNanos(), () -> end((scheduler, now, out) -> member.receive(entries, now, out)));
        });
    }

    private void end(GatewayNode.Entry result) {
        node.enter(result);
        clock.after(member.restNanos(), this::round);
    }

    /** One way: a few milliseconds, with a tail, so that the replicas' rounds drift apart and overlap. */
    private long delayNanos() {
        return (long) (0.2e6 + 4e6 * random.nextExponential());
    }
}
