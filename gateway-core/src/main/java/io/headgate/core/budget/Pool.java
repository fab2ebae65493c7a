package io.headgate.core.budget;

import io.headgate.core.call.Usage;
import io.headgate.core.config.Limits;
import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.BudgetStatus;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The budgets that an account's calls to one model, or to one group of models, draw on together. The limits that an
 * operator typed in form a pool of their own. The scheduler's lock owns it.
 */
public final class Pool {
    /** The name of the pool of configured limits. */
    public static final String CONFIGURED = "*";

    /** A learned charge this close to the profile's is mostly noise, which would tilt clients' fair shares. */
    private static final double RULE_NOISE = 0.25;

    private static final double AT_RATE = 0.8;

    private final String name;
    private final ChargeRule rule;
    private final double[] tokenWeights;
    final Ledger ledger = new Ledger();
    private final Demand demand = new Demand();
    final List<ReportedBudget> reported = new ArrayList<>(2);
    private final Map<Meter, ConfiguredBudget> configured = new EnumMap<>(Meter.class);
    private final HiddenLimits hidden;
    private final List<Budget> inForce = new ArrayList<>(2);

    private long pausedUntilNanos;

    private double callSeconds;

    public Pool(String name, ChargeRule rule) {
        this.name = name;
        this.rule = rule;
        this.tokenWeights = Weights.of(Meter.TOKENS, rule);
        this.hidden = new HiddenLimits(ledger, rule);
    }

    public String name() {
        return name;
    }

    /** Those in force now. Callers must not change the list. */
    public List<Budget> budgets() {
        return inForce;
    }

    public Demand demand() {
        return demand;
    }

    public int inFlight() {
        return ledger.open();
    }

    /** What the unsettled calls are expected to cost. It visits each of them. */
    public double reservedTokens() {
        return ledger.openEstimates().mapToDouble(this::tokens).sum();
    }

    public long usedNanos() {
        return ledger.sentNanos();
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
        double byProfile = call.atSend().weigh(tokenWeights) + tokenWeights[Tally.OUTPUT] * call.output();
        for (int i = 0; i < inForce.size(); i++) {
            Budget budget = inForce.get(i);
            if (budget.meter() == Meter.TOKENS) {
                double learned = budget.charge(call.atSend()) + budget.outputWeight() * call.output();
                return Math.abs(learned - byProfile) <= RULE_NOISE * byProfile ? byProfile : learned;
            }
        }
        return byProfile;
    }

    /** What running calls and this one will still take from {@code budget}, beyond what refills while they run. */
    public double owed(Budget budget, Estimate call) {
        // Nothing corrects a configured budget while the calls run.
        boolean cautious = budget instanceof ConfiguredBudget;
        double output = budget.outputWeight()
                * (ledger.outputToCome(cautious) + (cautious ? call.cautiousOutput() : call.output()));
        return Math.max(0, output - budget.perSecond() * callSeconds / 2);
    }

    /** Sets or removes a configured limit. What was used of the old one stays used. */
    public void configure(Meter meter, long perMinute, long now) {
        if (perMinute == Limits.UNSET) {
            configured.remove(meter);
        } else {
            configured
                    .computeIfAbsent(meter, _ -> new ConfiguredBudget(meter, rule, (double) perMinute, now))
                    .resize((double) perMinute, now);
        }
        relist();
    }

    public Debit send(Estimate call, boolean streamed, int rank, long now) {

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
        expireHiddenLimits(now);
    }

    /** Calls raise and expire the learned limits as they pass, and a replica may have none of its own. */
    void ageHiddenLimits(long now) {
        hidden.raiseRates(now);
        expireHiddenLimits(now);
    }

    private void expireHiddenLimits(long now) {
        if (hidden.expire(now)) {
            relist();
        }
    }

    private void take(Tally tally, long now) {
        for (int i = 0; i < inForce.size(); i++) {
            inForce.get(i).take(tally, now);
        }
    }

    /** Takes in the headers of the reply to {@code debit}. A remainder with no limit beside it says too little. */
    public void observe(Debit debit, List<Reading> readings, long now) {
        for (int i = 0; i < readings.size(); i++) {
            Reading reading = readings.get(i);
            if (reading.limit() > 0 && reading.remaining() >= 0) {
                observe(debit, reading, now);
            }
        }
        // A budget that the headers no longer name has been lifted.
        if (reported.size() > readings.size() && reported.removeIf(budget -> budget.isStale(now))) {
            relist();
        }
    }

    private void observe(Debit debit, Reading reading, long now) {
        for (int i = 0; i < reported.size(); i++) {
            ReportedBudget budget = reported.get(i);
            if (budget.name().equals(reading.budget())) {
                boolean wasFrozen = budget.isFrozen();
                budget.observe(reading, debit, now);
                if (wasFrozen != budget.isFrozen()) {
                    relist();
                }
                return;
            }
        }
        reported.add(ReportedBudget.first(reading, rule, debit, ledger, now));
        relist();
    }

    /** Takes in a 429, and says whether a reported budget accounts for it. */
    public boolean explainThrottle(Debit refused, long now) {
        boolean explained = false;
        for (ReportedBudget budget : reported) {
            explained |= budget.explainThrottle(refused, now);
        }
        return explained;
    }

    /** Whether calls have lately drawn on a configured limit about as fast as it refills. */
    public boolean isAtConfiguredRate(long now) {
        Demand.Above drawn = demand.above(Integer.MAX_VALUE, now);
        return configured.values().stream()
                .anyMatch(budget -> drawn.perSecond(budget.meter()) >= AT_RATE * budget.perSecond());
    }

    /** Whether a reported limit, if it is enforced second by second, would account for this 429. */
    public boolean couldBeSliced(Debit refused, Failure failure, long now) {
        return hidden.couldBeSliced(refused, failure.retryAfterNanos(), reported, now);
    }

    /** The provider's own count of the configured limits is empty, whatever ours says. */
    public void assumeEmpty(long now) {
        configured.values().forEach(budget -> budget.refused(now));
    }

    /**
     * Learns from a 429 that no reported budget accounts for, and says whether a budget now guards against the next.
     */
    public boolean inferLimit(Throttle throttle, List<Budget> configuredLimits, long now) {
        boolean guarded = hidden.throttled(throttle, reported, configuredLimits, now);
        relist();
        return guarded;
    }

    void relist() {
        inForce.clear();
        reported.stream().filter(budget -> !budget.isFrozen()).forEach(inForce::add);
        inForce.addAll(configured.values());
        hidden.addTo(inForce);
    }

    public List<BudgetStatus> status(long now) {
        long pausedNanos = Math.max(0, pausedUntilNanos - now);
        return inForce.stream()
                .map(budget -> budget.status(name, pausedNanos, now))
                .toList();
    }

    public LearnedState.Pool saved(long now) {
        return new LearnedState.Pool(
                name,
                Seconds.of(Math.max(0, pausedUntilNanos - now)),
                reported.stream()
                        .filter(budget -> !budget.isFrozen())
                        .map(budget -> budget.saved(now))
                        .toList(),
                configured.values().stream()
                        .map(budget -> new LearnedState.Level(budget.meter(), budget.level(now)))
                        .toList(),
                hidden.saved());
    }

    public void restore(LearnedState.Pool saved, long elapsedNanos, long now) {
        pauseUntil(now + Seconds.toNanos(saved.pausedSeconds()) - elapsedNanos);
        reported.clear();
        saved.reported().forEach(budget -> reported.add(ReportedBudget.restored(budget, ledger, elapsedNanos, now)));
        for (LearnedState.Level level : saved.configured()) {
            ConfiguredBudget budget = configured.get(level.meter());
            if (budget != null) {
                budget.lowerTo(level.level() + budget.perSecond() * Seconds.of(elapsedNanos), now);
            }
        }
        hidden.restore(saved.inferred(), now);
        relist();
    }
}
