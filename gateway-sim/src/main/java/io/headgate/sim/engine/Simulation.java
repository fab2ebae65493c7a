package io.headgate.sim.engine;

import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.traffic.CallResult;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.Results;
import io.headgate.sim.traffic.SdkRetries;
import io.headgate.sim.traffic.SimCall;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/** Plays traffic against a front until every client is done. */
public final class Simulation {
    /** No wait, retry or reply takes this long, so a call that is still open by then has been lost. */
    private static final Duration LONGEST_DRAIN = Duration.ofDays(2);

    private final World world;
    private final VirtualClock clock;
    private final Front front;
    private final RandomGenerator random;
    private final Iterator<SimCall> arrivals;
    private final List<CallResult> results = new ArrayList<>();
    private final NavigableMap<Long, Map<String, ProviderStats>> samples = new TreeMap<>();

    private Simulation(World world, Front front, List<SimCall> calls) {
        this.world = world;
        this.front = front;
        clock = world.clock();
        random = world.newRandom();
        arrivals = calls.iterator();
    }

    /**
     * Runs to the end.
     *
     * @param calls in order of arrival
     * @param length how long the providers are measured; calls that are open by then still run to their end
     * @param step how often the providers' totals are sampled, and so how finely the report can be cut
     * @throws IllegalStateException naming the seed and the time, when an invariant breaks
     */
    public static Report run(World world, Front front, List<SimCall> calls, Duration length, Duration step) {
        try {
            return new Simulation(world, front, calls).play(calls.size(), length.toNanos(), step.toNanos());
        } catch (RuntimeException e) {
            double seconds = world.clock().now() / 1e9;
            throw new IllegalStateException("seed " + world.seed() + ", at " + seconds + " s: " + e.getMessage(), e);
        }
    }

    private Report play(int calls, long lengthNanos, long stepNanos) {
        for (long time = 0; time < lengthNanos; time += stepNanos) {
            clock.at(time, this::sample);
        }
        clock.at(lengthNanos, this::sample);
        scheduleNextArrival();
        while (results.size() < calls || !samples.containsKey(lengthNanos)) {
            if (!clock.step() || clock.now() > lengthNanos + LONGEST_DRAIN.toNanos()) {
                throw new IllegalStateException(calls - results.size() + " calls never got an answer");
            }
        }
        front.checkDrained();
        return new Report(new Results(results), world.attempts(), samples);
    }

    private void sample() {
        samples.put(clock.now(), world.providerStats());
    }

    private void scheduleNextArrival() {
        if (arrivals.hasNext()) {
            SimCall call = arrivals.next();
            clock.at(call.atNanos(), () -> {
                scheduleNextArrival();
                new Try(call, 1).start();
            });
        }
    }

    /** One of a client's tries. */
    private final class Try {
        private final SimCall call;
        private final int number;
        private boolean over;

        Try(SimCall call, int number) {
            this.call = call;
            this.number = number;
        }

        void start() {
            Runnable hangUp = front.call(call, this::end);
            if (call.patienceNanos() != SimCall.PATIENT) {
                clock.after(call.patienceNanos(), () -> {
                    if (!over) {
                        hangUp.run();
                        end(Reply.Failed.finalAnswer("client_left"));
                    }
                });
            }
        }

        private void end(Reply reply) {
            if (over) {
                throw new IllegalStateException("a second answer to " + call);
            }
            over = true;
            SdkRetries.delayNanos(reply, number, random)
                    .ifPresentOrElse(
                            delay -> clock.after(delay, new Try(call, number + 1)::start),
                            () -> results.add(new CallResult(call, reply, number, clock.now())));
        }
    }
}
