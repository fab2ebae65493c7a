package io.headgate.admin.metrics;

import io.headgate.admin.traffic.Labels;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;

/** Counts by the value of one label, which comes from a fixed set. Its owner's monitor guards it. */
final class Counts {
    private static final class Count {
        long value;
    }

    private final Map<String, Count> byLabel = new HashMap<>();

    /** {@code atZero} are exported before they first happen, because a rate needs a sample from before. */
    Counts(Set<? extends Enum<?>> atZero) {
        atZero.forEach(constant -> byLabel.put(Labels.of(constant), new Count()));
    }

    void add(String label) {
        byLabel.computeIfAbsent(label, _ -> new Count()).value++;
    }

    long of(Enum<?> constant) {
        Count count = byLabel.get(Labels.of(constant));
        return count == null ? 0 : count.value;
    }

    void forEach(ObjLongConsumer<String> action) {
        byLabel.forEach((label, count) -> action.accept(label, count.value));
    }
}
