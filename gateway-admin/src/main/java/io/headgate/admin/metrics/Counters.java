package io.headgate.admin.metrics;

import io.headgate.admin.traffic.Labels;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The counters of one name that differ in one label, whose values come from a fixed set. Safe from any thread. */
final class Counters {
    private final Map<String, Counter> byValue = new ConcurrentHashMap<>();
    private final Function<String, Counter> register;

    /** {@code atZero} are exported before they first happen, because a rate needs a sample from before. */
    Counters(MeterRegistry registry, String name, String help, String label, List<String> atZero, String... tags) {
        register = value -> Counter.builder(name)
                .description(help)
                .tags(tags)
                .tag(label, value)
                .register(registry);
        atZero.forEach(this::get);
    }

    static List<String> labels(Set<? extends Enum<?>> constants) {
        return constants.stream().map(Labels::of).toList();
    }

    Counter get(String value) {
        Counter counter = byValue.get(value);
        return counter != null ? counter : byValue.computeIfAbsent(value, register);
    }

    Collection<Counter> all() {
        return byValue.values();
    }
}
