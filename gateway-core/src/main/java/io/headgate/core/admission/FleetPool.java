package io.headgate.core.admission;

import io.headgate.core.budget.Demand;
import io.headgate.core.budget.LearnedState;
import io.headgate.core.budget.PeerUse;
import io.headgate.core.budget.Pool;
import io.headgate.core.budget.Seconds;
import io.headgate.core.budget.Throttle;
import io.headgate.core.fleet.Odometer;
import io.headgate.core.fleet.Peer;
import io.headgate.core.fleet.RateShare;
import io.headgate.core.fleet.Report;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What replicas share of one pool: its use, demand, pauses and 429s. The scheduler's lock owns it. */
final class FleetPool {
    /** As long as a class counts as present after its last call. */
    private static final long LINGER_NANOS = Demand.PRESENCE_NANOS;

    /** With more calls than this in a round, a slow start is long over. */
    private static final int MAX_COUNTED = 64;

    private static final Report.Draw NO_DRAW = new Report.Draw(Demand.Above.NOTHING, 0);

    private record News(Report.Pool pool, long ageNanos) {}

    final PoolPacers pacers;

    private final Account account;
    private final SharedPool shared;
    private final Pool pool;
    private final String key;
    private final PeerUse peerUse;
    private final Odometer odometer;
    private List<Report.Draw> demand = List.of();
    private long reportedThrottles;

    /** A pause that came from a peer is not repeated, since each retelling would lengthen it. */
    private long heardPauseNanos;

    FleetPool(Account account, SharedPool shared, long now) {
        this.account = account;
        this.shared = shared;
        this.pool = shared.pool;
        this.key = account.name() + "/" + pool.name();
        this.peerUse = new PeerUse(pool);
        this.odometer = new Odometer(PeerUse.TERMS, LINGER_NANOS, now);
        this.pacers = new PoolPacers(pool);
    }

    String key() {
        return key;
    }

    long usedNanos() {
        return pool.usedNanos();
    }

    /** Null when this replica has had nothing to do with the pool for a while. */
    Report.@Nullable Pool report(Backlogs backlogs, long sequence, long now) {
        double[] waiting = backlogs.tokens(shared);
        demand = IntStream.range(0, waiting.length)
                .mapToObj(rank -> new Report.Draw(pool.demand().own(rank, rank + 1, now), waiting[rank]))
                .toList();
        long pausedNanos = pool.pausedUntilNanos() == heardPauseNanos ? 0 : Math.max(0, pool.pausedUntilNanos() - now);
        boolean busy = pool.inFlight() > 0
                || pausedNanos > 0
                || shared.throttles.count() > reportedThrottles
                || Arrays.stream(waiting).sum() > 0;
        Odometer.Reading used = odometer.read(peerUse.ownTotals(), busy, sequence, now);
        if (used == null) {
            shared.throttles = Report.Throttles.NONE;
        }
        reportedThrottles = shared.throttles.count();
        return used == null
                ? null
                : new Report.Pool(
                        account.name(),
                        origins(),
                        used,
                        demand,
                        Seconds.of(pausedNanos),
                        pausedNanos > 0 && now < shared.slowStartFromNanos,
                        shared.throttles,
                        peerUse.localLevels(now),
                        peerUse.sampleAgeSeconds(now),
                        pool.saved(now));
    }

    private List<Integer> origins() {
        return account.origins().stream().map(Report::hashOf).toList();
    }

    /**
     * A peer with no server in common may be on either side of a move, or reach the same account by another URL. Its
     * calls count, which is safe in both cases, but what it was told may be another provider's.
     */
    void receive(List<Peer> peers, long now) {
        List<Report.Pool> reports = new ArrayList<>();
        List<News> lessons = new ArrayList<>();
        List<Integer> origins = origins();
        for (Peer peer : peers) {
            Report.Pool theirs = peer.report().pools().get(key);
            if (theirs == null) {
                continue;
            }
            if (peer.stays()) {
                reports.add(theirs);
            }
            if (peer.isNews()) {
                Report previous = peer.previous();
                Report.Pool earlier = previous == null ? null : previous.pools().get(key);
                if (previous != null) {
                    countUse(theirs, previous.sequence(), earlier, now);
                }
                if (!Collections.disjoint(origins, theirs.origins())) {
                    learn(peer, theirs, earlier, now);
                    lessons.add(new News(theirs, peer.ageNanos()));
                }
            }
        }
        // Only now is all that any peer knew of known here.
        takeLevels(lessons, now);
        if (now < shared.slowStartFromNanos) {
            // In each round, since news from before the pause would use the slow start up or end it.
            shared.slowStart.restart(0);
        }
        peerUse.caughtUp();
        divide(reports, (int) peers.stream().filter(Peer::stays).count());
    }

    private void countUse(Report.Pool theirs, long previousSequence, Report.@Nullable Pool earlier, long now) {
        double[] added = theirs.used().addedAfter(previousSequence, earlier == null ? null : earlier.used());
        peerUse.absorb(added, now);
        countInSlowStart(added[0], theirs.demand(), now);
    }

    private void learn(Peer peer, Report.Pool theirs, Report.@Nullable Pool earlier, long now) {
        long pausedBefore = pool.pausedUntilNanos();
        Report.Throttles last = theirs.throttles();
        if (last.count() > throttlesHeard(peer, theirs, earlier)) {
            Failure failure = new Failure(Failure.Kind.RATE_LIMITED, Reading.UNKNOWN, last.meter());
            Feedback.inferLimit(
                    account, shared, new Throttle(peerUse.refusedCall(now), failure, last.crowded(), false), now);
        } else if (peer.previous() == null
                && pool.budgets().isEmpty()
                && !theirs.learned().inferred().isEmpty()) {
            pool.restore(theirs.learned(), peer.ageNanos(), now);
        }
        pool.pauseUntil(now + Seconds.toNanos(theirs.pausedSeconds()) - peer.ageNanos());
        heardPauseNanos = pool.pausedUntilNanos() == pausedBefore ? heardPauseNanos : pool.pausedUntilNanos();
        if (theirs.slowStart()) {
            shared.slowStartFromNanos = pool.pausedUntilNanos();
        }
    }

    /** Those that are no news. As with use, what came before a report that cannot be compared is not counted. */
    private static long throttlesHeard(Peer peer, Report.Pool theirs, Report.@Nullable Pool earlier) {
        Report previous = peer.previous();
        if (previous != null && theirs.used().since() > previous.sequence()) {
            return 0;
        }
        return (earlier == null ? theirs : earlier).throttles().count();
    }

    private void takeLevels(List<News> lessons, long now) {
        List<PeerUse.Offer> offers = new ArrayList<>();
        for (News news : lessons) {
            peerUse.lowerTo(news.pool.levels(), news.ageNanos, now);
            for (LearnedState.Reported budget : news.pool.learned().reported()) {
                double ageSeconds = news.pool.sampleAgeSeconds().getOrDefault(budget.name(), 0.0);
                offers.add(new PeerUse.Offer(budget, ageSeconds, news.ageNanos));
            }
        }
        boolean known = pool.isReported();
        peerUse.adopt(offers, now);
        if (!known && pool.isReported()) {
            shared.slowStart.end();
        }
    }

    /** Lower classes ramp up as one fleet, and not once for each replica. */
    private void countInSlowStart(double calls, List<Report.Draw> draws, long now) {
        double all = draws.stream()
                .mapToDouble(draw -> draw.served().callsPerSecond())
                .sum();
        double lower = all > 0 ? calls * (1 - draws.getFirst().served().callsPerSecond() / all) : 0;
        for (long call = Math.min(Math.round(lower), MAX_COUNTED); call > 0; call--) {
            shared.slowStart.sent(1, now);
        }
    }

    private void divide(List<Report.Pool> reports, int peers) {
        List<Demand.Above> peersDemand = new ArrayList<>(demand.size());
        double[] shares = new double[demand.size()];
        double[] waitingAbove = new double[demand.size() + 1];
        for (int rank = 0; rank < shares.length; rank++) {
            List<Report.Draw> draws = new ArrayList<>(Collections.nCopies(peers - reports.size(), NO_DRAW));
            for (Report.Pool theirs : reports) {
                draws.add(rank < theirs.demand().size() ? theirs.demand().get(rank) : NO_DRAW);
            }
            peersDemand.add(draws.stream().map(Report.Draw::served).reduce(Demand.Above.NOTHING, Demand.Above::plus));
            waitingAbove[rank + 1] = waitingAbove[rank]
                    + draws.stream().mapToDouble(Report.Draw::waitingTokens).sum();
            draws.add(demand.get(rank));
            shares[rank] = RateShare.of(demand.get(rank), draws);
        }
        pool.demand().setPeers(peersDemand);
        pacers.setWaitingAbove(waitingAbove);
        pacers.setShares(peers == 0 ? new double[0] : shares);
    }

    /** The peers' last demand stands, so that lower classes go on leaving room for it. */
    void fallBack(int fleetSize, int classes, long now) {
        double[] shares = new double[fleetSize == 1 ? 0 : classes];
        Arrays.fill(shares, 1.0 / fleetSize);
        pacers.setShares(shares);
        pacers.setWaitingAbove(new double[0]);
        peerUse.mirror(fleetSize - 1, now);
    }
}
