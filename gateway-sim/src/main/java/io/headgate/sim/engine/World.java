package io.headgate.sim.engine;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.provider.SimProvider;
import io.headgate.sim.traffic.SimCall;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** The clock, the randomness and the providers of one run. */
public final class World {
    public static final Duration USUAL_ROUND_TRIP = Duration.ofMillis(30);

    /** The wall clock's reading at the start of every run. */
    private static final long START_EPOCH_MILLIS = 1_800_000_000_000L;

    private final long seed;
    private final double networkShare;
    private final SplittableRandom random;
    private final VirtualClock clock = new VirtualClock();
    private final Map<String, SimProvider> providers = new LinkedHashMap<>();
    private final List<Report.Attempt> attempts = new ArrayList<>();

    public World(long seed) {
        this(seed, USUAL_ROUND_TRIP);
    }

    /** {@code roundTrip} is the mean time that a call and its reply spend on the network. */
    public World(long seed, Duration roundTrip) {
        this.networkShare = (double) roundTrip.toNanos() / USUAL_ROUND_TRIP.toNanos();
        this.seed = seed;
        // Traffic is drawn from the same seed, and must not share a stream with the providers.
        this.random = new SplittableRandom(~seed);
    }

    public VirtualClock clock() {
        return clock;
    }

    /** A stream of its own, so that one party's draws do not shift another's. */
    public RandomGenerator newRandom() {
        return random.split();
    }

    /** Adds a provider. All are added before the run starts. */
    public SimProvider addProvider(String name, ProviderSpec spec) {
        SimProvider provider = new SimProvider(spec, newRandom(), START_EPOCH_MILLIS);
        providers.put(name, provider);
        return provider;
    }

    public SimProvider provider(String name) {
        return requireNonNull(providers.get(name), name);
    }

    /** Sends a call over the network. */
    public Exchange send(SimProvider provider, SimCall call, Exchange.Listener listener) {
        Exchange exchange = new Exchange(this, provider, call, listener);
        exchange.start();
        return exchange;
    }

    /** One way: on the usual network mostly 5 to 30 ms, with a tail, so that calls and replies overtake each other. */
    long networkDelayNanos() {
        return (long) (networkShare * (5e6 + 10e6 * random.nextExponential()));
    }

    long seed() {
        return seed;
    }

    long epochMillis() {
        return START_EPOCH_MILLIS + NANOSECONDS.toMillis(clock.now());
    }

    void record(Report.Attempt attempt) {
        attempts.add(attempt);
    }

    List<Report.Attempt> attempts() {
        return attempts;
    }

    Map<String, ProviderStats> providerStats() {
        Map<String, ProviderStats> stats = new LinkedHashMap<>();
        providers.forEach((name, provider) -> stats.put(name, provider.stats(clock.now())));
        return stats;
    }
}
