package io.headgate.core.fleet;

import io.headgate.core.status.FleetStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The fleet as operators see it. */
public final class Roster {
    /** Counted for every replica, so that the shares of a channel that has gone quiet even out. */
    private static final double IDLE_CALLS_PER_SECOND = 0.001;

    private Roster() {}

    /** A share is of the channel's slots where it has a limit, and otherwise of its recent calls. */
    public static FleetStatus status(String self, boolean connected, List<Report> reports) {
        Map<String, Double> totals = new HashMap<>();
        reports.forEach(report ->
                report.channels().forEach((name, channel) -> totals.merge(name, weight(channel), Double::sum)));
        List<FleetStatus.Replica> replicas = new ArrayList<>();
        for (Report report : reports) {
            Map<String, Double> shares = new LinkedHashMap<>();
            report.channels()
                    .forEach((name, channel) -> shares.put(name, weight(channel) / totals.getOrDefault(name, 1.0)));
            replicas.add(new FleetStatus.Replica(
                    report.id(), report.id().equals(self), report.running(), report.queued(), shares));
        }
        replicas.sort(Comparator.comparing(FleetStatus.Replica::id));
        return new FleetStatus(connected, replicas);
    }

    private static double weight(Report.Channel channel) {
        boolean limited = !channel.slots().wanted().isEmpty();
        return IDLE_CALLS_PER_SECOND + (limited ? channel.slots().lease() : channel.callsPerSecond());
    }
}
