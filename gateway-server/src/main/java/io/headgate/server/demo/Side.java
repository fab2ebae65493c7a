package io.headgate.server.demo;

import io.headgate.core.config.ClassConfig;
import io.headgate.sim.http.Destination;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.traffic.CallResult;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Two simulated providers and what their clients have seen so far. Safe from any thread. */
final class Side implements AutoCloseable {
    static final long LARGE_TPM = 1_200_000;
    static final long SMALL_TPM = 600_000;

    private static final long AMPLE_RPM = 10_000;

    /** Full buckets would hide the overload for the first 40 seconds. */
    private static final double STARTING_LEVEL = 0.03;

    /** Calls that have ended. */
    record Tally(long served, long onTime, long lost) {
        static final Tally NONE = new Tally(0, 0, 0);

        Tally plus(Tally other) {
            return new Tally(served + other.served, onTime + other.onTime, lost + other.lost);
        }

        double onTimeShare() {
            return (double) onTime / (served + lost);
        }
    }

    final ProviderServer large = ProviderServer.start(spec(LARGE_TPM));
    final ProviderServer small = ProviderServer.start(spec(SMALL_TPM));

    private final Map<String, Tally> byClass = new ConcurrentHashMap<>();

    /** Starts the providers' clocks again, so that the time spent starting up does not count as unused quota. */
    void open() {
        large.reset(spec(LARGE_TPM));
        small.reset(spec(SMALL_TPM));
    }

    /** Where a client with no gateway goes: to either provider, in proportion to its limit. */
    Destination direct() {
        boolean toLarge = ThreadLocalRandom.current().nextLong(LARGE_TPM + SMALL_TPM) < LARGE_TPM;
        return Destination.of((toLarge ? large : small).baseUrl(), "simulated");
    }

    void record(CallResult result) {
        Tally one = result.served() ? new Tally(1, result.onTime() ? 1 : 0, 0) : new Tally(0, 0, 1);
        byClass.merge(result.call().priorityClass(), one, Tally::plus);
    }

    Tally tally(ClassConfig priorityClass) {
        return byClass.getOrDefault(priorityClass.name(), Tally.NONE);
    }

    ProviderStats providers() {
        return large.stats().plus(small.stats());
    }

    @Override
    public void close() {
        large.close();
        small.close();
    }

    private static ProviderSpec spec(long tpm) {
        return ProviderSpec.openAi(AMPLE_RPM, tpm).startingLevel(STARTING_LEVEL);
    }
}
