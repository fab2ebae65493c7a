package io.headgate.core.budget;

import io.headgate.core.call.Usage;
import io.headgate.core.config.Limits;
import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.BudgetStatus;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The budgets that an account's calls to one model, or to one group of models, draw on together. The limits that an
 * operator typed in form a pool of their own. The scheduler's lock owns it.
 */
public final class Pool {
    /** The name of the pool of configured limits. */
    public static final String CONFIGURED = "*";

    private final String name;
    private final ChargeRule rule;
    private final double[] tokenWeights;
    private final Ledger ledger = new Ledger();
    private final Demand demand = new Demand();
    private final List<Budget> budgets = new ArrayList<>(2);
    private final List<ReportedBudget> reported = new ArrayList<>(2);
    private final List<FrozenCounter> frozen = new ArrayList<>(2);
    private final List<ConfiguredBudget> configured = new ArrayList<>(0);
    private @Nullable InferredBudget inferred;

    private long pausedUntilNanos;
    private long usedNanos;
    private double callSeconds;
    private long throttledNanos = -1;
    private Tally throttledTotal = Tally.ZERO;

    public Pool(String name, ChargeRule rule) {
        this.name = name;
        this.rule = rule;
        this.tokenWeights = Weights.of(Meter.TOKENS, rule);
    }

    public String name() {
        return name;
    }

    /** Those in force now. Callers must not change the list. */
    public List<Budget> budgets() {
        return budgets;
    }

    public Demand demand() {
        return demand;
    }

    public int inFlight() {
        return ledger.open();
    }

    public long usedNanos() {
        return usedNanos;
    }

    public boolean isReported() {
        return !reported.isEmpty();
    }

    public long pausedUntilNanos() {
        return pausedUntilNanos;
    }

    public void pauseUntil(long nanos) {
        pausedUntilNanos = Math.max(pausedUntilNanos, nanos);
    }

    /** The tokens that a call will cost here in the end, by the rule as learned or else by the profile's. */
    public double tokens(Estimate call) {
        for (int i = 0; i < budgets.size(); i++) {
            Budget budget = budgets.get(i);
            if (budget.meter() == Meter.TOKENS) {
                return budget.charge(call.atSend()) + budget.outputWeight() * call.output();
            }
        }
        return call.atSend().weigh(tokenWeights) + tokenWeights[Tally.OUTPUT] * call.output();
    }

    /** What running calls and this one will still take from {@code budget}, beyond what refills while they run. */
    public double owed(Budget budget, Estimate call) {
        double output = budget.outputWeight() * (ledger.outputToCome() + call.output());
        return Math.max(0, output - budget.perSecond() * callSeconds / 2);
    }

    /** Sets or removes a configured limit. What was used of the old one stays used. */
    public void configure(Meter meter, long perMinute, long now) {
        ConfiguredBudget budget = configured(meter);
        if (perMinute == Limits.UNSET) {
            configured.remove(budget);
        } else if (budget == null) {
            configured.add(new ConfiguredBudget(meter, rule, perMinute, now));
        } else {
            budget.resize((double) perMinute, now);
        }
        relist();
    }

    private @Nullable ConfiguredBudget configured(Meter meter) {
        return configured.stream()
                .filter(budget -> budget.meter() == meter)
                .findFirst()
                .orElse(null);
    }

    public Debit send(Estimate call, boolean streamed, int rank, long now) {
        usedNanos = now;
        demand.record(rank, tokens(call), now);
        take(call.atSend(), now);
        return ledger.send(call, streamed, now);
    }

    /** The provider never saw the call, or refused it without charge. */
    public void retract(Debit debit, long now) {
        if (debit.retracted) {
            return;
        }
        Tally refund = debit.estimate.atSend().negated();
        take(refund, now);
        ledger.retract(debit, refund);
        reported.forEach(budget -> budget.retract(debit, refund));
    }

    public void settle(Debit debit, Usage usage, long now) {
        boolean worked = !debit.retracted && usage.totalTokens() > 0;
        Tally settlement = worked ? debit.estimate.settlement(usage) : Tally.ZERO;
        take(settlement, now);
        ledger.close(debit, settlement);
        if (worked) {
            callSeconds += (Seconds.of(now - debit.sentNanos) - callSeconds) / 16;
        }
        if (inferred != null && inferred.isOutgrown(now)) {
            inferred = null;
            relist();
        }
    }

    private void take(Tally tally, long now) {
        for (int i = 0; i < budgets.size(); i++) {
            budgets.get(i).take(tally, now);
        }
    }

    public void observe(Debit debit, List<Reading> readings, long now) {
        for (int i = 0; i < readings.size(); i++) {
            Reading reading = readings.get(i);
            if (reading.limit() > 0 && reading.remaining() >= 0) {
                observe(debit, reading, now);
            }
        }
    }

    private void observe(Debit debit, Reading reading, long now) {
        for (int i = 0; i < reported.size(); i++) {
            ReportedBudget budget = reported.get(i);
            if (budget.name().equals(reading.budget())) {
                FrozenCounter counter = frozen.get(i);
                boolean was = counter.isFrozen();
                counter.observe(reading, debit, budget, now);
                if (!counter.isFrozen()) {
                    budget.observe(reading, debit, now);
                }
                if (was != counter.isFrozen()) {
                    relist();
                }
                return;
            }
        }
        add(ReportedBudget.first(reading, rule, debit, ledger, now));
    }

    private void add(ReportedBudget budget) {
        reported.add(budget);
        frozen.add(new FrozenCounter());
        relist();
    }

    /** Takes in a 429, and says whether a known budget accounts for it. */
    public boolean explainThrottle(Debit debit, long now) {
        boolean explained = false;
        for (ReportedBudget budget : reported) {
            double charge = budget.charge(debit.estimate.atSend());
            double level = budget.level(now);
            if (budgets.contains(budget) && level < charge + 3 * budget.perSecond()) {
                explained = true;
                if (level > charge) {
                    budget.assumeEmpty(now);
                }
            }
        }
        return explained;
    }

    /** The provider's own count of the configured limits is empty, whatever ours says. */
    public void assumeEmpty(long now) {
        configured.forEach(budget -> budget.lowerTo(0, now));
    }

    /** Takes in a 429 that no known budget accounts for. */
    public void inferRate(Debit debit, Failure failure, boolean apply, long now) {
        Meter meter = failure.meter() == Meter.REQUESTS ? Meter.REQUESTS : Meter.TOKENS;
        if (apply && throttledNanos >= 0 && debit.sentNanos > throttledNanos) {
            double[] weights = Weights.of(meter, rule);
            double accepted = debit.totalAtSend.weigh(weights) - throttledTotal.weigh(weights);
            if (accepted > 0) {
                inferred =
                        new InferredBudget(meter, rule, accepted / Seconds.of(debit.sentNanos - throttledNanos), now);
                relist();
            }
        }
        throttledNanos = debit.sentNanos;
        throttledTotal = debit.totalAtSend;
    }

    private void relist() {
        budgets.clear();
        for (int i = 0; i < reported.size(); i++) {
            if (!frozen.get(i).isFrozen()) {
                budgets.add(reported.get(i));
            }
        }
        budgets.addAll(configured);
        if (inferred != null) {
            budgets.add(inferred);
        }
    }

    public List<BudgetStatus> status(long now) {
        long pausedNanos = Math.max(0, pausedUntilNanos - now);
        return budgets.stream()
                .map(budget -> budget.status(name, pausedNanos, now))
                .toList();
    }

    public LearnedState.Pool saved(long now) {
        return new LearnedState.Pool(
                name,
                Seconds.of(Math.max(0, pausedUntilNanos - now)),
                reported.stream()
                        .filter(budgets::contains)
                        .map(budget -> budget.saved(now))
                        .toList(),
                configured.stream()
                        .map(budget -> new LearnedState.Level(budget.meter(), budget.level(now)))
                        .toList(),
                inferred == null ? List.of() : List.of(inferred.saved()));
    }

    public void restore(LearnedState.Pool saved, long elapsedNanos, long now) {
        pauseUntil(now + Seconds.toNanos(saved.pausedSeconds()) - elapsedNanos);
        if (reported.isEmpty()) {
            saved.reported().forEach(budget -> add(ReportedBudget.restored(budget, ledger, elapsedNanos, now)));
        }
        for (LearnedState.Level level : saved.configured()) {
            ConfiguredBudget budget = configured(level.meter());
            if (budget != null) {
                budget.lowerTo(level.level() + budget.perSecond() * Seconds.of(elapsedNanos), now);
            }
        }
        saved.inferred().forEach(rate -> inferred = new InferredBudget(rate.meter(), rule, rate.perSecond(), now));
        relist();
    }
}
