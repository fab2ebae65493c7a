package io.headgate.sim.scenario;

import io.headgate.core.fleet.Entry;
import io.headgate.core.fleet.Membership;
import io.headgate.core.fleet.Report;
import io.headgate.sim.engine.VirtualClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What Redis does for a fleet, on a clock of its own that can jump. */
final class SimStore {
    private record Stored(Report report, long writtenNanos) {}

    private final VirtualClock clock;
    private final Map<String, Stored> reports = new TreeMap<>();
    private long clockErrorNanos;

    SimStore(VirtualClock clock) {
        this.clock = clock;
    }

    List<Entry> exchange(Report report) {
        long now = clock.now() + clockErrorNanos;
        reports.put(report.id(), new Stored(report, now));
        List<Entry> entries = reports.values().stream()
                .map(stored -> new Entry(stored.report, now - stored.writtenNanos))
                .toList();
        reports.values().removeIf(stored -> now - stored.writtenNanos > Membership.EXPIRY_NANOS);
        return entries;
    }

    void empty() {
        reports.clear();
    }

    void jumpClock(Duration by) {
        clockErrorNanos += by.toNanos();
    }
}
