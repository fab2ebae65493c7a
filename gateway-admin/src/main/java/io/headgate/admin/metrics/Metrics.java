package io.headgate.admin.metrics;

import io.headgate.admin.RuntimeStatus;
import io.headgate.admin.traffic.Labels;
import io.headgate.admin.traffic.UsageKey;
import io.headgate.admin.traffic.UsageTotals;
import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.FleetStatus;
import io.headgate.core.status.SchedulerStatus;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Every series on /metrics. Safe from any thread. */
public final class Metrics {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Snapshot snapshot = new Snapshot(registry);
    private final Map<String, ClassMetrics> classes = new ConcurrentHashMap<>();
    private final Map<String, ChannelMetrics> channels = new ConcurrentHashMap<>();

    public void add(CallRecord call) {
        ofClass(Labels.orNone(call.priorityClass())).add(call);
    }

    public void add(AttemptRecord attempt) {
        ofChannel(attempt.channel()).add(attempt);
    }

    public ClassMetrics ofClass(String name) {
        ClassMetrics known = classes.get(name);
        return known != null ? known : classes.computeIfAbsent(name, key -> new ClassMetrics(registry, key));
    }

    public ChannelMetrics ofChannel(String name) {
        ChannelMetrics known = channels.get(name);
        return known != null ? known : channels.computeIfAbsent(name, key -> new ChannelMetrics(registry, key));
    }

    public synchronized String scrape(
            SchedulerStatus status,
            @Nullable FleetStatus fleet,
            RuntimeStatus runtime,
            boolean ready,
            Map<UsageKey, UsageTotals> usage) {
        follow(status);
        StatusSeries series = new StatusSeries(snapshot);
        series.scheduler(status);
        usage.forEach(series::usage);
        if (fleet != null) {
            series.fleet(fleet);
        }
        series.runtime(runtime, ready);
        series.process();
        snapshot.sweep();
        return registry.scrape();
    }

    /** Gives each class and channel its counters before its first call, and takes away those of removed channels. */
    private void follow(SchedulerStatus status) {
        status.queues().forEach(queue -> ofClass(queue.priorityClass()));
        Set<String> removed = new HashSet<>(channels.keySet());
        for (ChannelStatus channel : status.channels()) {
            ofChannel(channel.name());
            removed.remove(channel.name());
        }
        for (String name : removed) {
            channels.computeIfPresent(name, (key, metrics) -> {
                metrics.removeFrom(registry);
                return null;
            });
        }
    }
}
