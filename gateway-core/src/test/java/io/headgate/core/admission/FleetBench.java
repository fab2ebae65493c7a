package io.headgate.core.admission;

import io.headgate.core.budget.Seconds;
import io.headgate.core.config.Policy;
import io.headgate.core.fleet.Entry;
import io.headgate.core.fleet.Report;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Several {@link Bench}es, and a store that answers at once. */
final class FleetBench {
    private static final double ROUND_SECONDS = 0.2;

    private record Stored(Report report, long nanos) {}

    /** Those whose rounds fail. */
    final Set<Bench> cutOff = new HashSet<>();

    private final Policy policy;
    private final Map<Bench, FleetMember> members = new LinkedHashMap<>();
    private final Map<String, Stored> store = new TreeMap<>();
    private long now;
    private int started;

    FleetBench(Policy policy) {
        this.policy = policy;
    }

    /** A replica that has yet to do its first round. */
    Bench start(Policy own, int assumedSize) {
        Bench replica = new Bench(own);
        members.put(replica, replica.scheduler.join("r" + started++, assumedSize, replica.now));
        return replica;
    }

    Bench start() {
        return start(policy, 0);
    }

    FleetMember member(Bench replica) {
        return members.get(replica);
    }

    void kill(Bench replica) {
        members.remove(replica);
    }

    void stop(Bench replica) {
        write(members.remove(replica).lastReport(replica.now));
    }

    void emptyStore() {
        store.clear();
    }

    void run(double seconds) {
        for (long round = Math.round(seconds / ROUND_SECONDS); round > 0; round--) {
            members.forEach(this::round);
            members.keySet().forEach(replica -> replica.advance(ROUND_SECONDS));
            now += Seconds.toNanos(ROUND_SECONDS);
        }
    }

    private void round(Bench replica, FleetMember member) {
        if (cutOff.contains(replica)) {
            replica.event(out -> member.exchangeFailed(replica.now, out));
            return;
        }
        write(member.report(replica.now));
        List<Entry> entries = store.values().stream()
                .map(stored -> new Entry(stored.report, now - stored.nanos))
                .toList();
        replica.event(out -> member.receive(entries, replica.now, out));
    }

    private void write(Report report) {
        store.put(report.id(), new Stored(report, now));
    }
}
