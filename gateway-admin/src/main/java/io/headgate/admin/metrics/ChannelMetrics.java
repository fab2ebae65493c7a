package io.headgate.admin.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.admin.traffic.Labels;
import io.headgate.core.call.AttemptRecord;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.List;

/** What has happened to the attempts on one channel. Safe from any thread. */
public final class ChannelMetrics {
    private static final String OK = "ok";
    private static final int TOO_MANY_REQUESTS = 429;

    private final Counters attempts;
    private final Counter throttled;
    private final Timer duration;

    ChannelMetrics(MeterRegistry registry, String name) {
        String[] tags = {"channel", name};
        attempts = new Counters(
                registry, "headgate.provider.attempts", "Provider calls that have ended.", "result", List.of(OK), tags);
        throttled = Counter.builder("headgate.provider.429")
                .description("Provider calls answered with status 429.")
                .tags(tags)
                .register(registry);
        duration = Histograms.register(registry, "headgate.provider.duration", "Time that provider calls took.", tags);
    }

    void add(AttemptRecord attempt) {
        attempts.get(attempt.failure() == null ? OK : Labels.of(attempt.failure()))
                .increment();
        if (attempt.status() == TOO_MANY_REQUESTS) {
            throttled.increment();
        }
        duration.record(attempt.durationNanos(), NANOSECONDS);
    }

    public long attempts() {
        return (long) attempts.all().stream().mapToDouble(Counter::count).sum();
    }

    public long throttled() {
        return (long) throttled.count();
    }

    void removeFrom(MeterRegistry registry) {
        attempts.all().forEach(registry::remove);
        registry.remove(throttled);
        registry.remove(duration);
    }
}
