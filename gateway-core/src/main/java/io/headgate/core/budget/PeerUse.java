package io.headgate.core.budget;

import static java.util.Comparator.comparingLong;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** Enters other replicas' use of a pool, and what they learned, as if it were ours. The scheduler's lock owns it. */
public final class PeerUse {
    public static final int TERMS = Tally.TERMS;

    /** A replica that sends little gets few headers, and takes a peer's level once its own is this much older. */
    private static final long LAG_NANOS = Seconds.toNanos(0.5);

    /** Peers' 429s this soon after another are part of the same episode. */
    private static final long EPISODE_NANOS = Seconds.toNanos(0.5);

    /** A report is older than it says by the time that it took to write and read, which must not count as use. */
    private static final double SLACK_SECONDS = 0.15;

    /** One of a peer's budgets, and the age of its sample when a report was written {@code reportAgeNanos} ago. */
    public record Offer(LearnedState.Reported budget, double sampleAgeSeconds, long reportAgeNanos) {
        long sampleAgeNanos() {
            return Seconds.toNanos(sampleAgeSeconds) + reportAgeNanos;
        }

        /** The sample's age does not show this, since a fixed window's level begins again at each turn. */
        long headerAgeNanos() {
            return Seconds.toNanos(budget.headerAgeSeconds()) + reportAgeNanos;
        }
    }

    private final Pool pool;
    private Tally absorbed = Tally.ZERO;
    private Tally totalWhenCaughtUp = Tally.ZERO;
    private double[] ownWhenCaughtUp = new double[TERMS];

    public PeerUse(Pool pool) {
        this.pool = pool;
    }

    /** All that this replica itself has sent. */
    public double[] ownTotals() {
        return pool.ledger.total().minus(absorbed).terms();
    }

    public void absorb(double[] amounts, long now) {
        pool.ageHiddenLimits(now);
        Tally tally = Tally.of(amounts);
        absorbed = absorbed.plus(tally);
        sharedBudgets().forEach(budget -> budget.take(tally, now));
        pool.ledger.absorb(tally, now);
    }

    /** The peers' use up to now has been entered. */
    public void caughtUp() {
        ownWhenCaughtUp = ownTotals();
        totalWhenCaughtUp = pool.ledger.total();
    }

    /** With no word from the peers and no headers to show their use, each is taken to use what this replica did. */
    public void mirror(int peers, long now) {
        if (!pool.isReported()) {
            double[] theirs = ownTotals();
            Arrays.setAll(theirs, term -> (theirs[term] - ownWhenCaughtUp[term]) * peers);
            absorb(theirs, now);
        }
        caughtUp();
    }

    public Map<String, Double> localLevels(long now) {
        Map<String, Double> levels = new LinkedHashMap<>();
        localBudgets().forEach(budget -> levels.put(budget.name(), budget.level(now)));
        return levels;
    }

    /**
     * Agrees with a peer that has less left. Clocks drift and reports get lost, and a replica that believed in more
     * than its peers would take their floor.
     */
    public void lowerTo(Map<String, Double> levels, long ageNanos, long now) {
        localBudgets().forEach(budget -> {
            double theirs = levels.getOrDefault(budget.name(), Double.POSITIVE_INFINITY)
                    + budget.perSecond() * (Seconds.of(ageNanos) + SLACK_SECONDS);
            budget.bucket.set(Math.min(theirs, budget.level(now)), now);
        });
    }

    /** A slice holds less than a round's use, so it spaces this replica's calls and leaves the rest to the pacers. */
    private Stream<Budget> sharedBudgets() {
        return pool.budgets().stream().filter(budget -> !(budget instanceof Slice));
    }

    private Stream<LocalBudget> localBudgets() {
        return sharedBudgets().filter(LocalBudget.class::isInstance).map(LocalBudget.class::cast);
    }

    /** By budget, since one header may freeze or stop while the others go on. */
    public Map<String, Double> sampleAgeSeconds(long now) {
        Map<String, Double> ages = new LinkedHashMap<>();
        pool.reported.forEach(budget -> ages.put(budget.name(), Seconds.of(now - budget.anchorNanos())));
        return ages;
    }

    /** Takes up each budget that peers have from headers, where the latest news of it is much later than ours. */
    public void adopt(List<Offer> offers, long now) {
        Map<String, Offer> freshest = new LinkedHashMap<>();
        for (Offer offer : offers) {
            if (offer.headerAgeNanos() < SampleTimes.STALE_NANOS) {
                freshest.merge(offer.budget.name(), offer, BinaryOperator.minBy(comparingLong(Offer::sampleAgeNanos)));
            }
        }
        freshest.values().forEach(offer -> adopt(offer, now));
    }

    private void adopt(Offer offer, long now) {
        LearnedState.Reported theirs = offer.budget;
        ReportedBudget ours = pool.reported.stream()
                .filter(budget -> budget.name().equals(theirs.name()))
                .findFirst()
                .orElse(null);
        long sampledNanos = now - offer.sampleAgeNanos();
        if (ours != null && sampledNanos - ours.anchorNanos() < LAG_NANOS) {
            return;
        }
        if (ours == null || !ours.isCurrent(theirs.limit(), now)) {
            long heardNanos = now - offer.headerAgeNanos();
            if (ours != null && heardNanos - ours.heardNanos() < LAG_NANOS) {
                return;
            }
            pool.reported.remove(ours);
            ours = ReportedBudget.restored(theirs, pool.ledger, 0, now);
            ours.heardAt(heardNanos);
            pool.reported.add(ours);
            pool.relist();
        }
        // The peer had yet to hear of about the last round's calls.
        double unheard = ours.charge(pool.ledger.total().minus(totalWhenCaughtUp));
        ours.assume(theirs.level() - unheard, sampledNanos, now);
    }

    /** A stand-in for the call of a peer that was refused. */
    public Debit refusedCall(long now) {
        Debit refused = pool.ledger.send(Estimate.REQUEST_ONLY, false, now);
        pool.ledger.retract(refused, Estimate.REQUEST_ONLY.atSend().negated());
        pool.ledger.close(refused, Tally.ZERO);
        refused.sentAt(now - EPISODE_NANOS);
        return refused;
    }
}
