package io.headgate.sim.scenario;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.Limits;
import io.headgate.core.config.Policy;
import io.headgate.core.config.QueueConfig;
import io.headgate.core.config.RetryConfig;
import io.headgate.core.provider.Profiles;
import io.headgate.sim.engine.Front;
import io.headgate.sim.engine.GatewayNode;
import io.headgate.sim.engine.Report;
import io.headgate.sim.engine.Simulation;
import io.headgate.sim.engine.World;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.SimCall;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Providers, traffic and what must hold. The gateway runs on its defaults unless the scenario says otherwise. */
final class Scenario {
    static final ClientConfig WEB = ClientConfig.of("web", "interactive");
    static final ClientConfig JOBS = ClientConfig.of("jobs", "batch");

    private final String name;
    private final Duration length;
    private final boolean streamed;
    private final List<ChannelConfig> channels = new ArrayList<>();
    private final Map<String, ProviderSpec> providers = new LinkedHashMap<>();
    private final List<Flow> flows = new ArrayList<>();
    private final List<Target> targets = new ArrayList<>();
    private final Map<String, Target> shortfalls = new HashMap<>();
    private Duration roundTrip = World.USUAL_ROUND_TRIP;
    private List<ClientConfig> clients = List.of(WEB, JOBS);
    private List<ClassConfig> classes = ClassConfig.DEFAULTS;
    private BiFunction<World, Policy, Front> front = GatewayNode::new;

    Scenario(String name, Duration length, boolean streamed) {
        this.name = name;
        this.length = length;
        this.streamed = streamed;
    }

    Scenario channel(String profile, Limits typedIn, ProviderSpec provider) {
        String channel = "channel-" + (channels.size() + 1);
        Endpoint neverCalled = Endpoint.of(URI.create("http://127.0.0.1:1/v1"), null);
        channels.add(ChannelConfig.of(channel, Profiles.named(profile).orElseThrow(), neverCalled, typedIn));
        providers.put(channel, provider);
        return this;
    }

    Scenario traffic(Flow... more) {
        Arrays.stream(more).map(flow -> flow.streamed(streamed)).forEach(flows::add);
        return this;
    }

    Scenario clients(List<ClientConfig> all) {
        clients = all;
        return this;
    }

    Scenario classes(ClassConfig... all) {
        classes = List.of(all);
        return this;
    }

    /** As LangChain and the AI SDK do. */
    Scenario clientsIgnoreShouldRetry() {
        front = (world, policy) -> new InsistentClients(new GatewayNode(world, policy));
        return this;
    }

    Scenario mustHold(Target... more) {
        targets.addAll(List.of(more));
        return this;
    }

    Scenario roundTrip(Duration mean) {
        roundTrip = mean;
        return this;
    }

    /**
     * Says that some seeds miss the targets of these names. The misses are still reported, and the test holds the
     * scenario to these weaker bounds, so that it cannot get worse.
     */
    Scenario fallsShortTo(Target... bounds) {
        Arrays.stream(bounds).forEach(bound -> shortfalls.put(bound.name(), bound));
        return this;
    }

    /** The bound that fails the test: the target itself, unless the scenario is known to fall short of it. */
    Target enforced(Target target) {
        return shortfalls.getOrDefault(target.name(), target);
    }

    List<Target> targets() {
        return targets;
    }

    Report run(long seed) {
        return run(seed, front);
    }

    Report run(long seed, BiFunction<World, Policy, Front> gateway) {
        World world = new World(seed, roundTrip);
        providers.forEach(world::addProvider);
        Policy policy = new Policy(channels, Map.of(), classes, clients, QueueConfig.DEFAULT, RetryConfig.DEFAULT);
        List<SimCall> calls = Flow.calls(flows, length, seed);
        return Simulation.run(world, gateway.apply(world, policy), calls, length, Duration.ofSeconds(1));
    }

    @Override
    public String toString() {
        return name + ", " + length.toSeconds() + " s, " + (streamed ? "streamed" : "whole");
    }
}
