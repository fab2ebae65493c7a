package io.headgate.server.simulate;

import static java.util.Objects.requireNonNullElse;

import io.headgate.core.call.CallSize;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.core.config.RouteConfig;
import io.headgate.sim.provider.Work;
import io.headgate.sim.trace.Recording;
import io.headgate.sim.trace.TraceException;
import io.headgate.sim.traffic.SimCall;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.random.RandomGenerator;

/** Recorded calls made ready for one config: every call has a client, a class and a model that it knows. */
record Workload(Policy policy, List<SimCall> calls) {
    /** A copy of a call comes up to this much later, so that bursts grow without arriving in one instant. */
    private static final long COPY_SPREAD_NANOS = 5_000_000_000L;

    static Workload of(Policy policy, List<SimCall> recorded, ReplayOptions options) throws TraceException {
        if (recorded.size() * options.scale() > Recording.MAX_CALLS) {
            throw new TraceException("At this scale there would be more than " + Recording.MAX_CALLS
                    + " calls; lower it, or replay a shorter period.");
        }
        String defaultClass = knownClass(
                policy,
                requireNonNullElse(
                        options.priorityClass(), policy.classes().getFirst().name()));
        String defaultModel = requireNonNullElse(options.model(), firstModel(policy));
        Map<String, ClientConfig> clients = new LinkedHashMap<>();
        policy.clients().forEach(client -> clients.put(client.name(), client));
        Set<String> configured = Set.copyOf(clients.keySet());

        List<SimCall> calls = new ArrayList<>();
        for (SimCall call : recorded) {
            ClientConfig client = clients.computeIfAbsent(
                    call.client().isEmpty() ? ClientConfig.ANONYMOUS.name() : call.client(),
                    name -> ClientConfig.of(name, defaultClass));
            String priorityClass =
                    call.priorityClass().isEmpty() ? client.priorityClass() : knownClass(policy, call.priorityClass());
            if (configured.contains(client.name())) {
                priorityClass = policy.classOf(client, priorityClass);
            }
            String model = call.model().isEmpty() ? defaultModel : call.model();
            calls.add(new SimCall(
                    call.atNanos(),
                    client.name(),
                    priorityClass,
                    call.api(),
                    model,
                    capped(call, policy.outputCap(client, model)),
                    call.patienceNanos()));
        }
        Policy withAllClients = new Policy(
                policy.channels(),
                policy.routes(),
                policy.classes(),
                List.copyOf(clients.values()),
                policy.queue(),
                policy.retries());
        return new Workload(withAllClients, scaled(calls, options));
    }

    private static Work capped(SimCall call, long cap) {
        Work work = call.work();
        long maxTokens = CallSize.capAsSent(call.api(), work.maxTokens(), cap);
        return new Work(work.promptTokens(), maxTokens, work.outputTokens(), work.streamed());
    }

    /** The models that calls ask for, and those that they may be degraded to. */
    Set<String> models() {
        Set<String> models = new TreeSet<>();
        calls.forEach(call -> models.add(call.model()));
        for (String model : List.copyOf(models)) {
            RouteConfig route = ModelMap.lookUp(policy.routes(), model);
            if (route != null && route.degradeTo() != null) {
                models.add(route.degradeTo());
            }
        }
        return models;
    }

    private static List<SimCall> scaled(List<SimCall> recorded, ReplayOptions options) throws TraceException {
        RandomGenerator random = new SplittableRandom(options.seed());
        long end = recorded.getLast().atNanos() + 1;
        List<SimCall> calls = new ArrayList<>();
        for (SimCall call : recorded) {
            int copies = (int) (options.scale() + random.nextDouble());
            for (int copy = 0; copy < copies; copy++) {
                calls.add(copy == 0 ? call : call.at((call.atNanos() + random.nextLong(COPY_SPREAD_NANOS)) % end));
            }
        }
        if (calls.isEmpty()) {
            throw new TraceException("At this scale no calls are left to replay.");
        }
        calls.sort(Comparator.comparingLong(SimCall::atNanos));
        return calls;
    }

    private static String knownClass(Policy policy, String name) throws TraceException {
        for (ClassConfig known : policy.classes()) {
            if (known.name().equalsIgnoreCase(name)) {
                return known.name();
            }
        }
        throw new TraceException("The config has no class " + TraceException.quote(name) + "; its classes are "
                + policy.classNames() + ".");
    }

    /** A pattern matches itself, so it will do as a name. */
    private static String firstModel(Policy policy) {
        ModelMap models = policy.channels().getFirst().models();
        return models.entries().keySet().stream()
                .filter(name -> !name.startsWith("!"))
                .findFirst()
                .orElse("*");
    }
}
