package io.headgate.core.admission;

import io.headgate.core.budget.Pool;
import io.headgate.core.fleet.Peer;
import io.headgate.core.fleet.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The pools that go into reports, and those that peers' reports name. The scheduler's lock owns it. */
final class FleetPools {
    /** Callers can make up model names, so only the pools that were used last are reported. */
    private static final int MAX_REPORTED = 256;

    private final Channels channels;

    FleetPools(Channels channels) {
        this.channels = channels;
    }

    Map<String, Report.Pool> report(Backlogs backlogs, long sequence, long now) {
        Map<String, Report.Pool> reports = new LinkedHashMap<>();
        List<FleetPool> pools = all(now);
        pools.sort(Comparator.comparingLong(FleetPool::usedNanos).reversed());
        for (FleetPool pool : pools) {
            Report.Pool report = pool.report(backlogs, sequence, now);
            if (report != null && reports.size() < MAX_REPORTED) {
                reports.put(pool.key(), report);
            }
        }
        return reports;
    }

    void receive(List<Peer> peers, long now) {
        Map<String, Account> accounts = new HashMap<>();
        channels.accounts().forEach(account -> accounts.put(account.name(), account));
        for (Peer peer : peers) {
            for (Report.Pool theirs : peer.report().pools().values()) {
                Account account = accounts.get(theirs.account());
                if (account != null && !theirs.learned().name().equals(Pool.CONFIGURED)) {
                    account.expect(theirs.learned().name());
                }
            }
        }
        all(now).forEach(pool -> pool.receive(peers, now));
    }

    void fallBack(int fleetSize, int classes, long now) {
        all(now).forEach(pool -> pool.fallBack(fleetSize, classes, now));
    }

    private List<FleetPool> all(long now) {
        List<FleetPool> pools = new ArrayList<>();
        for (Account account : channels.accounts()) {
            for (SharedPool shared : account.sharedPools()) {
                shared.fleet = shared.fleet == null ? new FleetPool(account, shared, now) : shared.fleet;
                pools.add(shared.fleet);
            }
        }
        return pools;
    }
}
