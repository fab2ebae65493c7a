package io.headgate.it.bench;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.sim.http.Destination;
import io.headgate.sim.http.LoadDriver;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.Results;
import io.headgate.sim.traffic.SimCall;
import io.headgate.sim.traffic.Sizes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Interactive calls at half of a quota and batch calls at twice it. Every contender gets the same ones. */
record Flood(Sizes interactive, Sizes batch, Duration length) {
    /** Longer than the slowest reply, so that every interactive call that is on time is seen to end. */
    private static final Duration DRAIN = Duration.ofSeconds(12);

    /** What the providers and the clients saw. */
    record Score(String name, ProviderStats providers, Results calls, Duration length) {
        /** Served within the run. A queue would go on serving afterwards, which is no credit to it. */
        Results batchServed() {
            return calls.ofClass("batch").served().where(call -> call.endNanos() <= length.toNanos());
        }

        double onTime() {
            return calls.ofClass("interactive").onTimeShare();
        }
    }

    static String keyOf(String client) {
        return "benchmark-key-of-" + client;
    }

    /** {@code quota} is a minute's worth of {@code cost}. */
    List<SimCall> calls(double quota, ToLongFunction<Work> cost) {
        return Flow.calls(
                List.of(
                        new Flow("web", "interactive", interactive).costPerMinute(quota / 2, cost),
                        new Flow("jobs", "batch", batch).costPerMinute(quota * 2, cost)),
                length,
                1);
    }

    /** Plays the calls, and reads the providers' totals when the last has arrived. */
    Score play(String name, List<SimCall> calls, Function<SimCall, Destination> gateway, Supplier<ProviderStats> totals)
            throws InterruptedException {
        CompletableFuture<ProviderStats> atEnd =
                CompletableFuture.supplyAsync(totals, CompletableFuture.delayedExecutor(length.toNanos(), NANOSECONDS));
        Results results = LoadDriver.run(calls, gateway, Latency.TYPICAL, length.plus(DRAIN));
        return new Score(name, atEnd.join(), results, length);
    }
}
