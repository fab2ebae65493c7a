package io.headgate.admin.metrics;

import static java.util.stream.Collectors.toSet;

import io.headgate.admin.RuntimeStatus;
import io.headgate.admin.traffic.Labels;
import io.headgate.admin.traffic.UsageKey;
import io.headgate.admin.traffic.UsageTotals;
import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.FleetStatus;
import io.headgate.core.status.SchedulerStatus;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Every series on /metrics. Safe from any thread. */
public final class Metrics {
    public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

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
        return known != null ? known : classes.computeIfAbsent(name, _ -> new ClassMetrics());
    }

    public ChannelMetrics ofChannel(String name) {
        ChannelMetrics known = channels.get(name);
        return known != null ? known : channels.computeIfAbsent(name, _ -> new ChannelMetrics());
    }

    public byte[] scrape(
            SchedulerStatus status,
            @Nullable FleetStatus fleet,
            RuntimeStatus runtime,
            boolean ready,
            Map<UsageKey, UsageTotals> usage) {
        follow(status);
        Snapshot snapshot = new Snapshot();
        classes.forEach((name, counts) -> counts.writeTo(snapshot, name));
        channels.forEach((name, counts) -> counts.writeTo(snapshot, name));
        StatusSeries series = new StatusSeries(snapshot);
        series.scheduler(status);
        usage.forEach(series::usage);
        if (fleet != null) {
            series.fleet(fleet);
        }
        series.runtime(runtime, ready);
        series.process();
        return snapshot.toText();
    }

    /** Gives each class and channel its counters before its first call, and takes away those of removed channels. */
    private void follow(SchedulerStatus status) {
        status.queues().forEach(queue -> ofClass(queue.priorityClass()));
        Set<String> names = status.channels().stream().map(ChannelStatus::name).collect(toSet());
        names.forEach(this::ofChannel);
        channels.keySet().retainAll(names);
    }
}
