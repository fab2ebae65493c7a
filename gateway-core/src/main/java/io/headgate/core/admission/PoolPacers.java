package io.headgate.core.admission;

import io.headgate.core.budget.Budget;
import io.headgate.core.budget.Demand;
import io.headgate.core.budget.Estimate;
import io.headgate.core.budget.Pool;
import io.headgate.core.fleet.Pacer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link Pacer} for each class on each of a pool's budgets. The scheduler's lock owns it. */
final class PoolPacers {
    private static final double MARGIN_SECONDS = 0.7;
    private static final double BACKLOG_WEIGHT = 3;

    private final Pool pool;
    private final Map<String, Pacer[]> byBudget = new HashMap<>();
    private double[] waitingAbove = new double[0];
    private double[] shares = new double[0];

    PoolPacers(Pool pool) {
        this.pool = pool;
    }

    /** By class; none for a replica that is alone, and so needs no pacing. */
    void setShares(double[] newShares) {
        if (newShares.length != shares.length) {
            byBudget.clear();
        }
        shares = newShares;
    }

    /** By class: the tokens of higher classes' calls that wait on other replicas. */
    void setWaitingAbove(double[] tokens) {
        waitingAbove = tokens;
    }

    /**
     * What a class leaves on top of its floor. Peers spend some of the floor before they hear that it is needed, and a
     * peer whose calls wait all the same must see the level lower than this replica does.
     */
    double margin(Budget budget, int rank, Demand.@Nullable Above above) {
        if (rank >= shares.length || above == null || !above.present()) {
            return 0;
        }
        double tokens = rank < waitingAbove.length ? waitingAbove[rank] : 0;
        double backlog =
                tokens == 0 ? 0 : tokens * above.perSecond(budget.meter()) / Math.max(1, above.tokensPerSecond());
        return Math.min(MARGIN_SECONDS * budget.perSecond() + BACKLOG_WEIGHT * backlog, budget.capacity() / 10);
    }

    /** {@code above} and {@code floor} are what the class leaves for higher ones. */
    long readyAt(Budget budget, Estimate call, int rank, Demand.@Nullable Above above, double floor, long now) {
        if (rank >= shares.length) {
            return now;
        }
        double higher = above == null ? 0 : above.perSecond(budget.meter());
        double spare = budget.unused(now) - floor;
        return pacers(budget)[rank].readyAt(charge(budget, call), shares[rank], budget.perSecond(), higher, spare, now);
    }

    void sent(Estimate call, int rank) {
        for (int i = 0; rank < shares.length && i < pool.budgets().size(); i++) {
            Budget budget = pool.budgets().get(i);
            pacers(budget)[rank].take(charge(budget, call));
        }
    }

    private Pacer[] pacers(Budget budget) {
        Pacer[] pacers = byBudget.get(budget.name());
        if (pacers == null) {
            pacers = new Pacer[shares.length];
            Arrays.setAll(pacers, rank -> new Pacer(rank == 0));
            byBudget.put(budget.name(), pacers);
        }
        return pacers;
    }

    private static double charge(Budget budget, Estimate call) {
        return budget.charge(call.atSend()) + budget.outputWeight() * call.output();
    }
}
