package io.headgate.core.admission;

import io.headgate.core.budget.Budget;
import io.headgate.core.budget.Debit;
import io.headgate.core.budget.Demand;
import io.headgate.core.budget.Estimate;
import io.headgate.core.budget.Pool;
import io.headgate.core.budget.Seconds;
import io.headgate.core.budget.SlidingWindow;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.provider.Meter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stage one: a call may go only when every budget it draws on can pay for it. A class below the first must also leave
 * a floor, because priority cannot recall what was already sent.
 */
final class TokenGate {
    /** The floor is never more than this much refill, or the two large calls, since it is quota left unused. */
    private static final double MAX_FLOOR_SECONDS = 2.2;

    private static final double MIN_FLOOR_SECONDS = 0.9;

    /** Higher classes may not have reached a pool this new, and would find it drained when they do. */
    private static final double NEW_POOL_SECONDS = 5;

    /** Higher calls move between pools, so a window keeps this share of its rate for them however few came to it. */
    private static final double LEAST_WINDOW_LOAD = 0.4;

    /** The demand for the rest of a window is a forecast from a few seconds. */
    private static final double WINDOW_FORECAST_MARGIN = 1.2;

    /** Further ahead it is too rough to keep more than half of a window from lower classes. */
    private static final double FORECAST_SECONDS = 60;

    private static final double SLIDING_FLOOR_SHARE = 0.02;

    /** A sliding window's forecast is checked at this many points. */
    private static final int SLIDING_PARTS = 8;

    private TokenGate() {}

    static void check(Target target, Admission call, int rank, Hold hold, long now) {
        for (int i = 0; i < target.pools().size(); i++) {
            SharedPool shared = target.pools().get(i);
            Pool pool = shared.pool;
            hold.extend(pool.pausedUntilNanos(), WaitCause.PAUSED);
            hold.extend(shared.slowStart.readyAt(rank, call.waitedNanos(now), now), WaitCause.COLD_START);
            Demand.Above above = rank == 0 ? null : pool.demand().above(rank, now);
            for (int j = 0; j < pool.budgets().size(); j++) {
                Budget budget = pool.budgets().get(j);
                if (applies(budget, call.estimate)) {
                    WaitCause cause =
                            budget.meter() == Meter.REQUESTS ? WaitCause.REQUEST_BUDGET : WaitCause.TOKEN_BUDGET;
                    double floor = above == null
                            ? 0
                            : floor(budget, above, pool.demand().ageSeconds(now), now);
                    floor += shared.fleet == null ? 0 : shared.fleet.pacers.margin(budget, rank, above);
                    hold.extend(readyAt(pool, budget, call.estimate, floor, now), cause, budget, shared);
                    if (above != null
                            && above.present()
                            && !target.pools().getFirst().pool.isReported()) {
                        hold.extend(budget.provenAt(call.estimate, floor, now), WaitCause.COLD_START, budget, shared);
                    }
                    if (shared.fleet != null) {
                        long paced = shared.fleet.pacers.readyAt(budget, call.estimate, rank, above, floor, now);
                        hold.extend(paced, cause, budget, shared);
                    }
                }
            }
        }
    }

    private static long readyAt(Pool pool, Budget budget, Estimate call, double floor, long now) {
        double owed = pool.owed(budget, call);
        // Refill cannot cover more than the capacity, so some of the running calls must end first.
        boolean overcommitted =
                owed > 0 && pool.inFlight() > 0 && owed + budget.charge(call.atSend()) > budget.capacity();
        return overcommitted ? Hold.UNKNOWN : budget.readyAt(call, owed + floor, now);
    }

    private static double floor(Budget budget, Demand.Above above, double ageSeconds, long now) {
        if (!above.present() && ageSeconds >= NEW_POOL_SECONDS) {
            return 0;
        }
        SlidingWindow sliding = budget.slidingWindow();
        if (sliding != null) {
            return slidingFloor(budget, sliding, above, now);
        }
        double secondsToTurn = budget.secondsWithoutRefill(now);
        return secondsToTurn > 0 ? windowFloor(budget, above, secondsToTurn) : bucketFloor(budget, above, ageSeconds);
    }

    /**
     * The higher classes form a queue on the refill. Its backlog rarely exceeds a few of their large calls, times
     * load / (1 - load). Others on the same budget lengthen that queue, and their own bursts fall on the floor as well.
     */
    private static double bucketFloor(Budget budget, Demand.Above above, double ageSeconds) {
        double refill = budget.perSecond();
        double largeCall = above.largeCall(budget.meter());
        double load = Math.min(0.9, above.perSecond(budget.meter()) / refill);
        double crowding = 1 + budget.othersShare();
        double backlog = largeCall * (1 + 2 * load / (1 - load)) * crowding;
        double most = Math.max(MAX_FLOOR_SECONDS * refill, Math.min(2 * largeCall, budget.capacity() / 10));
        double floor = Math.min(most, Math.max(MIN_FLOOR_SECONDS * refill, backlog));
        return Math.min(floor * (crowding * budget.floorScale(ageSeconds)), budget.capacity() / 2);
    }

    /**
     * What the higher classes will want before the window turns, and two standard deviations. It ends at nothing, since
     * what is left is lost, and a call that comes just before the turn is served promptly after it.
     */
    private static double windowFloor(Budget budget, Demand.Above above, double secondsToTurn) {
        double perSecond = Math.max(above.perSecond(budget.meter()), LEAST_WINDOW_LOAD * budget.perSecond());
        double expected = perSecond * Math.max(0, secondsToTurn - Seconds.of(Hold.PROMPT_NANOS));
        double floor = WINDOW_FORECAST_MARGIN * expected + 2 * Math.sqrt(above.largeCall(budget.meter()) * expected);
        return secondsToTurn > FORECAST_SECONDS ? Math.min(floor, budget.capacity() / 2) : floor;
    }

    /** A little, and what the higher classes will want before enough of what was sent comes back. */
    private static double slidingFloor(Budget budget, SlidingWindow window, Demand.Above above, long now) {
        double lacking = 0;
        for (int part = 1; part < SLIDING_PARTS; part++) {
            double seconds = window.seconds() * part / SLIDING_PARTS;
            double wanted = above.perSecond(budget.meter()) * (seconds - Seconds.of(Hold.PROMPT_NANOS));
            lacking = Math.max(lacking, wanted - window.refillWithin(seconds, now));
        }
        return lacking + SLIDING_FLOOR_SHARE * budget.capacity();
    }

    static boolean applies(Budget budget, Estimate call) {
        return call.usesTokens() || budget.meter() == Meter.REQUESTS;
    }

    /** A budget that could not pay for the call even when full, or null. */
    static @Nullable Budget tooSmall(Target target, Estimate call, long now) {
        for (int i = 0; i < target.pools().size(); i++) {
            List<Budget> budgets = target.pools().get(i).pool.budgets();
            for (int j = 0; j < budgets.size(); j++) {
                if (applies(budgets.get(j), call) && budgets.get(j).neverFits(call, now)) {
                    return budgets.get(j);
                }
            }
        }
        return null;
    }

    /** The fraction that is left of the emptiest budget; 1 when none is known. */
    static double headroom(Target target, long now) {
        double headroom = 1;
        for (int i = 0; i < target.pools().size(); i++) {
            List<Budget> budgets = target.pools().get(i).pool.budgets();
            for (int j = 0; j < budgets.size(); j++) {
                headroom = Math.min(
                        headroom, budgets.get(j).level(now) / budgets.get(j).capacity());
            }
        }
        return headroom;
    }

    static Debit[] reserve(Target target, Admission call, long now) {
        Debit[] debits = new Debit[target.pools().size()];
        for (int i = 0; i < debits.length; i++) {
            SharedPool shared = target.pools().get(i);
            shared.slowStart.sent(call.rank, now);
            if (shared.fleet != null) {
                shared.fleet.pacers.sent(call.estimate, call.rank);
            }
            debits[i] = shared.pool.send(call.estimate, call.spec().streamed(), call.rank, now);
        }
        return debits;
    }

    /** Gives back all of a reservation that the provider did not charge. */
    static void refund(Ticket ticket, long now) {
        for (int i = 0; i < ticket.debits.length; i++) {
            ticket.target.pools().get(i).pool.retract(ticket.debits[i], now);
        }
    }

    static void settle(Ticket ticket, Usage usage, long now) {
        for (int i = 0; i < ticket.debits.length; i++) {
            ticket.target.pools().get(i).pool.settle(ticket.debits[i], usage, now);
        }
    }
}
