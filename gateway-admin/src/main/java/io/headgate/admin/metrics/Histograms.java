package io.headgate.admin.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.LongStream;

/** Timers with a few fixed buckets, which cost little to update and can be summed over replicas. */
final class Histograms {
    /** From a call that did not wait to one that used the SDKs' whole ten minutes. */
    private static final Duration[] BUCKETS = LongStream.of(
                    5, 25, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 60_000, 120_000, 240_000, 600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private Histograms() {}

    static Timer register(MeterRegistry registry, String name, String help, String... tags) {
        return Timer.builder(name)
                .description(help)
                .tags(tags)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }
}
