package io.headgate.sim.scenario;

import io.headgate.core.config.Policy;
import io.headgate.sim.engine.Front;
import io.headgate.sim.engine.GatewayNode;
import io.headgate.sim.engine.World;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.SimCall;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Replicas behind a load balancer. Each has a clock with its own origin, and up to 1% fast or slow. */
final class SimFleet implements Front {
    /** Which of the live replicas takes a call. */
    interface Balancer {
        Balancer RANDOM = (call, replicas, random) -> random.nextInt(replicas);
        Balancer FIRST = (call, replicas, random) -> 0;

        /** Interactive calls reach one replica, and batch calls the others. */
        Balancer BY_CLASS = (call, replicas, random) ->
                call.priorityClass().equals("interactive") ? 0 : 1 + random.nextInt(replicas - 1);

        int pick(SimCall call, int replicas, RandomGenerator random);
    }

    final SimStore store;

    private final World world;
    private final Policy policy;
    private final RandomGenerator random;
    private final Balancer balancer;
    private final int size;
    private final List<SimReplica> replicas = new ArrayList<>();

    SimFleet(World world, Policy policy, int size, Balancer balancer) {
        this.world = world;
        this.policy = policy;
        this.size = size;
        this.balancer = balancer;
        random = world.newRandom();
        store = new SimStore(world.clock());
        for (int i = 0; i < size; i++) {
            add();
        }
    }

    void add() {
        long origin = random.nextLong(Duration.ofDays(1).toNanos());
        GatewayNode node = new GatewayNode(world, policy, origin, random.nextDouble(0.99, 1.01));
        replicas.add(new SimReplica(world, node, store, "replica-" + (100 + replicas.size()), size));
    }

    SimReplica replica(int index) {
        return replicas.get(index);
    }

    List<SimReplica> live() {
        return replicas.stream().filter(replica -> !replica.isDead()).toList();
    }

    SimFleet at(double second, Consumer<SimFleet> event) {
        world.clock().at((long) (second * 1e9), () -> event.accept(this));
        return this;
    }

    void linkAll(boolean up) {
        replicas.forEach(replica -> replica.link(up));
    }

    @Override
    public Runnable call(SimCall call, Consumer<Reply> reply) {
        List<SimReplica> live = live();
        return live.get(balancer.pick(call, live.size(), random)).node.call(call, reply);
    }

    @Override
    public void checkDrained() {
        replicas.forEach(replica -> replica.node.checkDrained());
    }
}
