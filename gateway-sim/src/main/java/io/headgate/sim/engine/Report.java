package io.headgate.sim.engine;

import static java.util.Objects.requireNonNull;

import io.headgate.core.config.ClientConfig;
import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.traffic.Results;
import io.headgate.sim.traffic.SimCall;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Predicate;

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

    public double attemptsPerCall() {
        return (double) attempts.size() / calls.count();
    }

    /** The share of the prompt tokens that providers accepted which belongs to these calls. */
    public double tokenShare(Predicate<SimCall> whose) {
        return (double) acceptedTokens(whose) / acceptedTokens(call -> true);
    }

    /** The largest relative distance of a client's token share from the share that its weight gives it. */
    public double unfairness(List<ClientConfig> clients) {
        double weights = clients.stream().mapToDouble(ClientConfig::weight).sum();
        double worst = 0;
        for (ClientConfig client : clients) {
            double share = tokenShare(call -> call.client().equals(client.name()));
            worst = Math.max(worst, Math.abs(share / (client.weight() / weights) - 1));
        }
        return worst;
    }

    /** The most provider calls in any one second. */
    public int busiestSecond() {
        int most = 0;
        int first = 0;
        for (int last = 0; last < attempts.size(); last++) {
            while (attempts.get(last).atNanos() - attempts.get(first).atNanos() >= 1_000_000_000) {
                first++;
            }
            most = Math.max(most, last - first + 1);
        }
        return most;
    }

    private long acceptedTokens(Predicate<SimCall> whose) {
        return attempts.stream()
                .filter(attempt -> attempt.accepted() && whose.test(attempt.call()))
                .mapToLong(attempt -> attempt.call().work().promptTokens())
                .sum();
    }
}
