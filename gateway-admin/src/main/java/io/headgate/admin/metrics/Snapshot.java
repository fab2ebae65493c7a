package io.headgate.admin.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Series whose values are set anew for each scrape. One that is not set again disappears, so a removed channel leaves
 * nothing behind. The scraping thread owns it.
 */
final class Snapshot {
    private record Key(String name, List<String> tags) {}

    private static final class Series {
        @Nullable
        Meter meter;

        double value;
        boolean current;
    }

    private final MeterRegistry registry;
    private final Map<Key, Series> all = new HashMap<>();

    Snapshot(MeterRegistry registry) {
        this.registry = registry;
    }

    void gauge(String name, String help, double value, String... tags) {
        Series series = set(name, tags, value);
        if (series.meter == null) {
            series.meter = Gauge.builder(name, series, self -> self.value)
                    .description(help)
                    .tags(tags)
                    .register(registry);
        }
    }

    void flag(String name, String help, boolean value, String... tags) {
        gauge(name, help, value ? 1 : 0, tags);
    }

    void counter(String name, String help, double total, String... tags) {
        Series series = set(name, tags, total);
        if (series.meter == null) {
            series.meter = FunctionCounter.builder(name, series, self -> self.value)
                    .description(help)
                    .tags(tags)
                    .register(registry);
        }
    }

    /** Removes the series that were not set since the last sweep. */
    void sweep() {
        for (Iterator<Series> each = all.values().iterator(); each.hasNext(); ) {
            Series series = each.next();
            if (!series.current) {
                registry.remove(requireNonNull(series.meter));
                each.remove();
            }
            series.current = false;
        }
    }

    private Series set(String name, String[] tags, double value) {
        Series series = all.computeIfAbsent(new Key(name, List.of(tags)), key -> new Series());
        series.value = value;
        series.current = true;
        return series;
    }
}
