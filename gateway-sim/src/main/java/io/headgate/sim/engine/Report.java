package io.headgate.sim.engine;

import static java.util.Objects.requireNonNull;

import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.traffic.Results;
import io.headgate.sim.traffic.SimCall;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/**
 * What happened in a run, or in a part of it.
 *
 * @param calls the client calls, each followed to its end
 * @param attempts the provider calls, in order of arrival there
 * @param samples each provider's totals, by time
 */
public record Report(Results calls, List<Attempt> attempts, NavigableMap<Long, Map<String, ProviderStats>> samples) {
    public record Attempt(long atNanos, SimCall call, boolean accepted) {}

    /** The calls and attempts that arrived in this time, which starts and ends on samples. */
    public Report between(Duration from, Duration to) {
        long start = from.toNanos();
        long end = to.toNanos();
        return new Report(
                calls.arrivedBetween(start, end),
                attempts.stream()
                        .filter(attempt -> attempt.atNanos() >= start && attempt.atNanos() < end)
                        .toList(),
                samples.subMap(start, true, end, true));
    }

    /** What one provider saw from the first sample to the last. */
    public ProviderStats provider(String name) {
        return requireNonNull(samples.lastEntry().getValue().get(name), name)
                .since(requireNonNull(samples.firstEntry().getValue().get(name)));
    }

    public ProviderStats allProviders() {
        return samples.firstEntry().getValue().keySet().stream()
                .map(this::provider)
                .reduce(ProviderStats.NONE, ProviderStats::plus);
    }
}
