package io.headgate.core.admission;

import io.headgate.core.budget.Budget;
import io.headgate.core.budget.Pool;
import io.headgate.core.budget.Seconds;
import io.headgate.core.provider.Meter;
import java.util.ArrayList;
import java.util.List;

/** What a route's targets can serve together, in calls and in tokens. A figure that any of them lacks is unlimited. */
final class Supply {
    /** Higher classes may take everything now, but their demand changes. */
    private static final double LEAST_SHARE = 0.1;

    private final Admission call;
    private final double leastShare;
    private final List<Pool> counted = new ArrayList<>();
    private final Flowing calls = new Flowing();
    private final Flowing tokens = new Flowing();
    private double slotCallsPerSecond;

    private static final class Flowing {
        double level;
        double perSecond;

        double secondsToServe(double amount) {
            return Math.max(0, (amount - level) / perSecond);
        }
    }

    Supply(Admission call, double minShare) {
        this.call = call;
        this.leastShare = Math.max(LEAST_SHARE, minShare);
    }

    void add(Target target, long now) {
        ChannelSlots slots = target.channel().slots;
        slotCallsPerSecond += leftOf(slots.callsPerSecond(), slots.callsPerSecondAbove(call.rank, now));
        if (!target.pools().isEmpty()) {
            // Two keys of one account bring one budget.
            Pool model = target.pools().getFirst().pool;
            if (counted.contains(model)) {
                return;
            }
            counted.add(model);
        }
        addSlowest(target, calls, Meter.REQUESTS, now);
        addSlowest(target, tokens, Meter.TOKENS, now);
    }

    private void addSlowest(Target target, Flowing total, Meter meter, long now) {
        double horizon = Seconds.of(call.waitLeftNanos(now));
        double level = 0;
        double perSecond = Double.POSITIVE_INFINITY;
        for (SharedPool shared : target.pools()) {
            for (Budget budget : shared.pool.budgets()) {
                double units = unitsPer(meter, budget, shared.pool);
                if (units > 0) {
                    double higher = shared.pool.demand().above(call.rank, now).perSecond(meter);
                    double refill = budget.perSecond() / units;
                    double rate = leftOf(refill, higher);
                    double held = Math.max(0, budget.level(now)) / units;
                    // A window that turns over in time brings its whole limit at once.
                    double turnover = budget.secondsWithoutRefill(now);
                    held += turnover > 0 && turnover <= horizon ? budget.capacity() / units : 0;
                    if (perSecond == Double.POSITIVE_INFINITY || held + rate * horizon < level + perSecond * horizon) {
                        level = held;
                        perSecond = rate;
                    }
                }
            }
        }
        total.level += level;
        total.perSecond += perSecond;
    }

    private double leftOf(double perSecond, double takenByHigherClasses) {
        return Math.max(perSecond - takenByHigherClasses, leastShare * perSecond);
    }

    /** What {@code budget} takes for one call, or for one token of a call like this one. */
    private double unitsPer(Meter meter, Budget budget, Pool pool) {
        if (meter == Meter.REQUESTS || budget.meter() == Meter.REQUESTS) {
            return meter == budget.meter() ? 1 : 0;
        }
        double charge = budget.charge(call.estimate.atSend()) + budget.outputWeight() * call.estimate.output();
        return Math.min(1, charge / Math.max(1, pool.tokens(call.estimate)));
    }

    double secondsToServe(FairShare.Backlog ahead) {
        double budgets = Math.max(calls.secondsToServe(ahead.calls()), tokens.secondsToServe(ahead.tokens()));
        return Math.max(budgets, ahead.calls() / slotCallsPerSecond);
    }
}
