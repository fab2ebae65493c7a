package io.headgate.core.admission;

import static java.util.Objects.requireNonNull;

import io.headgate.core.call.WaitCause;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.QueueConfig;
import io.headgate.core.status.SchedulerStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Stage three: the calls that wait, bounded in number and in bytes. Higher classes go first; within a class, clients
 * take turns by tokens and weight; within a client, the oldest goes first. The scheduler's lock owns it.
 */
final class PriorityCallQueue {
    private static final class OfClass {
        final NavigableSet<Admission> byAge = new TreeSet<>(Comparator.comparingLong(call -> call.sequence));
        final NavigableSet<Flow> byFootprint = new TreeSet<>(
                Comparator.<Flow>comparingLong(flow -> flow.footprint).thenComparingLong(flow -> flow.id));
        long bytes;
    }

    private final List<ClassConfig> configs;
    private final QueueConfig bounds;
    private final List<OfClass> classes;
    private final Set<Lane> lanes = new LinkedHashSet<>();
    private final Map<Object, FairShare> fairShares = new HashMap<>();
    private int calls;
    private long bytes;

    PriorityCallQueue(List<ClassConfig> configs, QueueConfig bounds) {
        this.configs = configs;
        this.bounds = bounds;
        this.classes = configs.stream().map(_ -> new OfClass()).toList();
    }

    int size() {
        return calls;
    }

    /** Those that hold a call. */
    Collection<Lane> lanes() {
        return lanes;
    }

    /** The division of the route's bottleneck, or null when nothing waits for it. */
    @Nullable
    FairShare fairShare(Route route) {
        return calls == 0 ? null : fairShares.get(route.bottleneck);
    }

    Lane add(Admission call, WaitCause cause) {
        Lane lane = call.route.lanes[call.rank];
        if (lane == null) {
            FairShare fairShare = fairShares.computeIfAbsent(call.route.bottleneck, _ -> new FairShare(configs));
            lane = new Lane(call.route, call.rank, fairShare, cause);
            call.route.lanes[call.rank] = lane;
            lanes.add(lane);
        }
        classes.get(call.rank).byAge.add(call);
        count(call, lane.add(call), 1);
        return lane;
    }

    Lane remove(Admission call) {
        Lane lane = requireNonNull(call.route.lanes[call.rank]);
        classes.get(call.rank).byAge.remove(call);
        count(call, lane.remove(call), -1);
        if (lane.size() == 0) {
            call.route.lanes[call.rank] = null;
            lanes.remove(lane);
            if (lane.fairShare.isIdle()) {
                fairShares.remove(call.route.bottleneck);
            }
        }
        return lane;
    }

    private void count(Admission call, Flow flow, int sign) {
        OfClass waiting = classes.get(call.rank);
        long bodyBytes = call.spec().size().bodyBytes();
        calls += sign;
        bytes += sign * bodyBytes;
        waiting.bytes += sign * bodyBytes;
        waiting.byFootprint.remove(flow);
        flow.footprint += sign * (bodyBytes + bounds.maxBytes() / Math.max(1, bounds.maxCalls()));
        if (!flow.calls.isEmpty()) {
            waiting.byFootprint.add(flow);
        }
    }

    boolean isOverfull() {
        return calls > bounds.maxCalls() || bytes > bounds.maxBytes();
    }

    /** Whether the call would overfill the queue were it alone there. */
    boolean isTooSmallFor(Admission call) {
        return bounds.maxCalls() == 0 || call.spec().size().bodyBytes() > bounds.maxBytes();
    }

    /** The client that takes up most of the lowest class that has calls waiting. */
    Flow heaviestOfLowestClass() {
        int rank = classes.size() - 1;
        while (classes.get(rank).byAge.isEmpty()) {
            rank--;
        }
        return classes.get(rank).byFootprint.last();
    }

    List<SchedulerStatus.QueueStatus> status(long now) {
        List<SchedulerStatus.QueueStatus> queues = new ArrayList<>();
        for (int rank = 0; rank < classes.size(); rank++) {
            OfClass waiting = classes.get(rank);
            long oldest = waiting.byAge.isEmpty() ? 0 : waiting.byAge.first().waitedNanos(now);
            queues.add(new SchedulerStatus.QueueStatus(
                    configs.get(rank).name(), waiting.byAge.size(), waiting.bytes, oldest));
        }
        return List.copyOf(queues);
    }
}
