package io.headgate.core.admission;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;

/** What waits for each channel and pool, by class. A call counts wherever it could go. */
final class Backlogs {
    private final int classes;
    private final Map<Object, double[]> waiting = new HashMap<>();

    Backlogs(PriorityCallQueue queue, int classes) {
        this.classes = classes;
        for (Lane lane : queue.lanes()) {
            double tokens = lane.size() * requireNonNull(lane.peek(0)).queuedTokens;
            for (Target target : lane.route.targets) {
                of(target.channel())[lane.rank] += lane.size();
                target.pools().forEach(pool -> of(pool)[lane.rank] += tokens);
            }
        }
    }

    double[] calls(ProviderChannel channel) {
        return of(channel);
    }

    double[] tokens(SharedPool pool) {
        return of(pool);
    }

    private double[] of(Object resource) {
        return waiting.computeIfAbsent(resource, _ -> new double[classes]);
    }
}
