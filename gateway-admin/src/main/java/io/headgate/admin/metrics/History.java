package io.headgate.admin.metrics;

import io.headgate.admin.traffic.BudgetLevels;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.SchedulerStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The last quarter of an hour, for the dashboard's charts. Counts are totals since the start. Safe from any thread. */
public final class History {
    public static final Duration INTERVAL = Duration.ofSeconds(2);
    static final int SAMPLES = 450;

    public record Sample(
            long timeMs,
            Map<String, ChannelPoint> channels,
            Map<String, ClassPoint> classes,
            double retriesAvailable) {}

    public record ChannelPoint(
            BudgetLevels.@Nullable Level requests, BudgetLevels.@Nullable Level tokens, long throttled) {}

    public record ClassPoint(int queued, long served, long shed, long waitedCalls, long waitedMs) {}

    private final Deque<Sample> samples = new ArrayDeque<>();

    /** Starts with an empty sample, so that the first real one has something to have risen from. */
    public History(long startEpochMillis) {
        samples.add(new Sample(startEpochMillis, Map.of(), Map.of(), 0));
    }

    public synchronized void add(long epochMillis, SchedulerStatus status, Metrics metrics) {
        Map<String, ChannelPoint> channels = new LinkedHashMap<>();
        for (ChannelStatus channel : status.channels()) {
            long throttled = metrics.ofChannel(channel.name()).throttled();
            channels.put(
                    channel.name(),
                    new ChannelPoint(BudgetLevels.requests(channel), BudgetLevels.tokens(channel), throttled));
        }
        Map<String, ClassPoint> classes = new LinkedHashMap<>();
        for (SchedulerStatus.QueueStatus queue : status.queues()) {
            ClassMetrics counts = metrics.ofClass(queue.priorityClass());
            classes.put(
                    queue.priorityClass(),
                    new ClassPoint(
                            queue.calls(),
                            counts.served(),
                            counts.shed(),
                            counts.waitedCalls(),
                            counts.waitedMillis()));
        }
        if (samples.size() == SAMPLES) {
            samples.removeFirst();
        }
        samples.addLast(new Sample(epochMillis, channels, classes, status.retriesAvailable()));
    }

    /** Oldest first. */
    public synchronized List<Sample> after(long epochMillis) {
        return samples.stream().filter(sample -> sample.timeMs() > epochMillis).toList();
    }
}
