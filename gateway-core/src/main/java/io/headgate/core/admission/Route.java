package io.headgate.core.admission;

import io.headgate.core.config.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The targets that can serve one model on one API, in tiers of equal priority. The scheduler's lock owns it. */
final class Route {
    /** Targets of one priority. */
    static final class Tier {
        final List<Target> targets;
        private final double[] weightUpTo;

        Tier(List<Target> targets) {
            this.targets = targets;
            this.weightUpTo = new double[targets.size()];
            double sum = 0;
            for (int i = 0; i < weightUpTo.length; i++) {
                sum += targets.get(i).channel().config.weight();
                weightUpTo[i] = sum;
            }
        }

        /** The target that owns {@code point}, from 0 to 1, when each owns a stretch as long as its weight. */
        int indexAt(double point) {
            int found = Arrays.binarySearch(weightUpTo, point * weightUpTo[weightUpTo.length - 1]);
            return Math.min(found < 0 ? -found - 1 : found + 1, weightUpTo.length - 1);
        }
    }

    final List<Target> targets;
    final List<Tier> tiers;
    final @Nullable String degradeTo;

    /** Calls wait their turn with those of every route that has the same bottleneck. */
    final Object bottleneck;

    /** The calls waiting for this route, by rank; null for none. */
    final @Nullable Lane[] lanes;

    Route(List<Target> targets, @Nullable String degradeTo, int classes) {
        Map<Integer, List<Target>> byPriority = new TreeMap<>();
        for (Target target : targets) {
            byPriority
                    .computeIfAbsent(target.channel().config.priority(), _ -> new ArrayList<>())
                    .add(target);
        }
        this.targets = targets;
        this.tiers = byPriority.values().stream().map(Tier::new).toList();
        this.degradeTo = degradeTo;
        this.bottleneck =
                targets.isEmpty() ? this : bottleneck(tiers.getFirst().targets.getFirst());
        this.lanes = new Lane[classes];
    }

    /** Configured limits span models, so where there are any they are what routes compete for. */
    private static Object bottleneck(Target first) {
        boolean spansModels =
                first.pools().size() != 1 || first.channel().config.limits().concurrency() != Limits.UNSET;
        return spansModels ? first.account() : first.pools().getFirst();
    }

    boolean hasWaiting() {
        return Arrays.stream(lanes).anyMatch(Objects::nonNull);
    }
}
