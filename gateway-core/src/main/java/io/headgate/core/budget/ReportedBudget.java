package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.BudgetStatus;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A budget that a provider reports in its headers. One {@link LevelFilter} runs for each {@link Sampling}; a call must
 * fit under all of those that explain the headers about as well as the best.
 */
final class ReportedBudget implements Budget {
    private static final Sampling[] SAMPLINGS = Sampling.values();

    /** Standard deviations of the level that are held back. */
    private static final double CAUTION = 2.5;

    /** With this many times as much to spare as has moved since the last sample, doubt need not be worked out. */
    private static final double FAR_FROM_EMPTY = 8;

    /** A filter with this many times the best one's noise has the timing wrong. */
    private static final double IMPLAUSIBLE = 2;

    /** While a budget is over half full, a sample this soon after the last is not worth its cost. */
    private static final long MIN_SAMPLE_GAP_NANOS = Seconds.toNanos(0.005);

    /** After this long with no sample, the limit may have changed. */
    private static final long STALE_NANOS = Seconds.toNanos(600);

    private static final long QUIET_NANOS = Seconds.toNanos(0.5);

    private static final long MIN_WAIT_NANOS = Seconds.toNanos(0.001);

    private final String name;
    private final Meter meter;
    private final Ledger ledger;
    private final Refill refill;
    private final FrozenCounter frozenCounter = new FrozenCounter();
    private final LevelFilter[] filters = new LevelFilter[SAMPLINGS.length];

    /** The level if the budget had been full at the last sample; the filters do not know that refill stops there. */
    private final Bucket ceiling;

    private LevelFilter best;
    private long sampledNanos = -MIN_SAMPLE_GAP_NANOS;
    private long limitSentNanos;
    private double lastRemaining;
    private long windowStartNanos;
    private long windowEndNanos = Long.MAX_VALUE;

    private ReportedBudget(
            String name, Meter meter, Ledger ledger, Refill refill, double[] weights, double trust, long now) {
        this.name = name;
        this.meter = meter;
        this.ledger = ledger;
        this.refill = refill;
        this.ceiling = new Bucket(refill.capacity(), refill.limitPerSecond(), now);
        Arrays.setAll(filters, unused -> new LevelFilter(meter, weights, trust));
        this.best = filters[0];
        rescale(now);
    }

    static ReportedBudget first(Reading reading, ChargeRule rule, Debit debit, Ledger ledger, long now) {
        Refill refill = new Refill(reading.limit(), 60, false);
        refill.observe(reading, Seconds.of(now - debit.sentNanos));
        double[] weights = Weights.of(reading.meter(), rule);
        ReportedBudget budget = new ReportedBudget(reading.budget(), reading.meter(), ledger, refill, weights, 0, now);
        for (int i = 0; i < SAMPLINGS.length; i++) {
            budget.filters[i].anchor(SAMPLINGS[i].place(reading, debit, ledger, now));
        }
        budget.sampledNanos = now;
        budget.limitSentNanos = debit.sentNanos;
        budget.lastRemaining = (double) (reading.remaining() - reading.rounding());
        return budget;
    }

    static ReportedBudget restored(LearnedState.Reported saved, Ledger ledger, long elapsedNanos, long now) {
        Refill refill = new Refill(saved.limit(), saved.windowSeconds(), saved.secondsToTurnover() > 0);
        double[] weights =
                saved.weights().stream().mapToDouble(Double::doubleValue).toArray();
        ReportedBudget budget = new ReportedBudget(saved.name(), saved.meter(), ledger, refill, weights, 0.5, now);
        // Anchored in the past, so that the doubt about what others did meanwhile counts.
        budget.anchorAll(saved.level(), now - elapsedNanos);
        budget.sampledNanos = now - elapsedNanos;
        if (refill.isFixedWindow()) {
            budget.windowEndNanos = now - elapsedNanos + Seconds.toNanos(saved.secondsToTurnover());
        }
        return budget;
    }

    LearnedState.Reported saved(long now) {
        double level = level(now);
        List<Double> weights = Arrays.stream(weights()).boxed().toList();
        return new LearnedState.Reported(
                name, meter, (long) refill.limit(), refill.windowSeconds(), secondsWithoutRefill(now), level, weights);
    }

    void observe(Reading reading, Debit debit, long now) {
        frozenCounter.observe(reading, debit, this, now);
        if (isFrozen()) {
            sampledNanos = now;
            return;
        }
        turnOver(now);
        boolean sameLimit = reading.limit() == refill.limit();
        boolean idle = sameLimit && now - sampledNanos < MIN_SAMPLE_GAP_NANOS && reading.remaining() > capacity() / 2;
        if (idle || debit.sentNanos < (sameLimit ? windowStartNanos : limitSentNanos)) {
            return;
        }
        sampledNanos = now;
        limitSentNanos = Math.max(limitSentNanos, debit.sentNanos);
        lastRemaining = (double) (reading.remaining() - reading.rounding());
        boolean reshaped = reshape(reading, debit, now);
        for (int i = 0; i < filters.length; i++) {
            apply(filters[i], SAMPLINGS[i].place(reading, debit, ledger, now), debit, reshaped);
        }
        for (LevelFilter filter : filters) {
            best = filter.noise() < best.noise() ? filter : best;
        }
        ceiling.set(Math.max(ceiling.level(now), capacity() - best.chargedSince(ledger.total())), now);
    }

    private void apply(LevelFilter filter, Sample sample, Debit debit, boolean reshaped) {
        if (sample.nanos() < filter.anchorNanos()) {
            return;
        }
        double predicted = filter.level(sample.total(), refillPerSecond(), sample.nanos());
        double charged = filter.chargedSince(sample.total());
        boolean mayHaveFilled = !refill.isFixedWindow()
                && Math.min(predicted, sample.remaining() + 0.02 * capacity()) + charged >= capacity();
        if (!reshaped && !mayHaveFilled) {
            // No provider shows debt, so zero only says that the level is no higher.
            if (sample.remaining() >= 1 || predicted > 0) {
                filter.learn(sample, refillPerSecond());
            }
        } else if (!reshaped && sample.remaining() < capacity() && wasFullBefore(filter, debit)) {
            filter.anchor(Sample.exact(debit.sentNanos, debit.totalBeforeSend(), capacity()));
            filter.learn(sample, refillPerSecond());
        } else {
            filter.anchor(sample);
        }
    }

    /** Under light traffic each call finds the budget full, and what is then missing is its own charge. */
    private boolean wasFullBefore(LevelFilter filter, Debit debit) {
        Tally before = debit.totalBeforeSend();
        return !debit.retracted
                && filter.callsSince(before) == 0
                && filter.level(before, refillPerSecond(), debit.sentNanos) >= capacity();
    }

    /** Whether the reading changes the limit or how it refills. */
    private boolean reshape(Reading reading, Debit debit, long now) {
        double perSecond = refill.limitPerSecond();
        double capacity = capacity();
        boolean fixed = refill.isFixedWindow();
        refill.observe(reading, Seconds.of(now - debit.sentNanos));
        if (!refill.isFixedWindow()) {
            windowEndNanos = Long.MAX_VALUE;
        } else if (reading.resetNanos() >= 0) {
            long rounding = Math.max(0, reading.resetRoundingNanos());
            long earliest = debit.sentNanos + reading.resetNanos() - rounding;
            long latest = now + reading.resetNanos() + rounding;
            windowEndNanos = windowEndNanos < earliest ? latest : Math.min(windowEndNanos, latest);
        }
        boolean changed =
                perSecond != refill.limitPerSecond() || capacity != capacity() || fixed != refill.isFixedWindow();
        if (changed) {
            rescale(now);
        }
        return changed;
    }

    private void rescale(long now) {
        ceiling.resize(capacity(), refill.limitPerSecond(), now);
        for (LevelFilter filter : filters) {
            filter.setLimitPerSecond(refill.limitPerSecond());
        }
    }

    private void turnOver(long now) {
        if (now >= windowEndNanos) {
            windowStartNanos = windowEndNanos;
            windowEndNanos = now + Seconds.toNanos(refill.windowSeconds());
            anchorAll(capacity(), now);
            ceiling.set(capacity(), now);
        }
    }

    /** Takes in a 429, and says whether this budget was low enough to be the cause. */
    boolean explainThrottle(Debit refused, long now) {
        Estimate call = refused.estimate;
        double charge = charge(call.atSend());
        // The refusal may itself be the news that the cap is charged.
        double mostCharged = Math.max(charge, meter == Meter.TOKENS ? call.input() + call.cap() : 0);
        boolean hasOwnHeaders = limitSentNanos >= refused.sentNanos;
        double level = hasOwnHeaders ? lastRemaining : level(now);
        if (isFrozen() || level >= 1.25 * mostCharged + (hasOwnHeaders ? 0 : 3 * perSecond())) {
            return false;
        }
        if (level(now) > charge) {
            anchorAll(Math.min(level, charge) / 2, now);
        }
        return true;
    }

    private void anchorAll(double level, long nanos) {
        for (LevelFilter filter : filters) {
            filter.anchor(Sample.exact(nanos, ledger.total(), level));
        }
    }

    void retract(Debit debit, Tally refund) {
        for (LevelFilter filter : filters) {
            if (filter.anchorNanos() >= debit.sentNanos) {
                filter.retract(refund);
            }
        }
    }

    boolean isStale(long now) {
        return now - sampledNanos > STALE_NANOS;
    }

    boolean isFrozen() {
        return frozenCounter.isFrozen();
    }

    boolean isPerMinute() {
        return refill.windowSeconds() == 60;
    }

    double[] weights() {
        return IntStream.range(0, Tally.TERMS).mapToDouble(best::weight).toArray();
    }

    double limitPerSecond() {
        return refill.limitPerSecond();
    }

    private double refillPerSecond() {
        return refill.isFixedWindow() ? 0 : refill.limitPerSecond();
    }

    @Override
    public long readyAt(Estimate call, double keep, long now) {
        turnOver(now);
        double charge = charge(call.atSend());
        double needed = Math.min(charge + keep, capacity());
        double missing = 0;
        for (LevelFilter filter : filters) {
            if (filter.noise() <= IMPLAUSIBLE * best.noise()) {
                missing = Math.max(missing, shortfall(filter, call, needed, now));
            }
        }
        if (refill.isFixedWindow()) {
            return missing <= 0 ? now : windowEndNanos;
        }
        long refilled = missing <= 0 ? now : now + MIN_WAIT_NANOS + Seconds.toNanos(missing / perSecond());
        return Math.max(refilled, ceiling.readyAt(needed, now));
    }

    private double shortfall(LevelFilter filter, Estimate call, double needed, long now) {
        double spare = filter.level(ledger.total(), refillPerSecond(), now) - needed;
        // A full budget admits any call, however much is in doubt.
        double mostHeldBack = capacity() - needed;
        // Only a call brings a sample, so one goes on little more than the best guess when none is on its way.
        if (ledger.sentNanos() <= limitSentNanos && now - sampledNanos > QUIET_NANOS) {
            mostHeldBack = Math.min(mostHeldBack, filter.charge(call.atSend()) / 2);
        }
        double moved = Math.abs(filter.chargedSince(ledger.total()))
                + needed
                + call.cap()
                + refillPerSecond() * Seconds.of(now - filter.anchorNanos());
        if (spare >= Math.min(mostHeldBack, FAR_FROM_EMPTY * moved)) {
            return 0;
        }
        return Math.min(mostHeldBack, CAUTION * filter.doubt(ledger.total().plus(call.atSend()), now)) - spare;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Meter meter() {
        return meter;
    }

    @Override
    public double capacity() {
        return refill.capacity();
    }

    @Override
    public double perSecond() {
        return refill.limitPerSecond() - best.othersPerSecond();
    }

    @Override
    public double level(long now) {
        turnOver(now);
        return Math.min(ceiling.level(now), best.level(ledger.total(), refillPerSecond(), now));
    }

    @Override
    public double charge(Tally tally) {
        return Math.max(0, best.charge(tally));
    }

    @Override
    public double outputWeight() {
        return Math.max(0, best.weight(Tally.OUTPUT));
    }

    @Override
    public boolean neverFits(Estimate call, long now) {
        return charge(call.atSend()) > refill.limit() && refill.windowSeconds() >= 60 && !isStale(now);
    }

    @Override
    public double secondsWithoutRefill(long now) {
        turnOver(now);
        return windowEndNanos == Long.MAX_VALUE ? 0 : Seconds.of(windowEndNanos - now);
    }

    @Override
    public void take(Tally tally, long now) {
        turnOver(now);
        ceiling.take(best.charge(tally), now);
    }

    @Override
    public BudgetStatus status(String pool, long pausedNanos, long now) {
        return new BudgetStatus(
                pool,
                name,
                meter,
                BudgetStatus.Source.HEADERS,
                (long) refill.limit(),
                (long) Math.max(0, level(now)),
                Seconds.toNanos(refill.windowSeconds()),
                Math.max(0, best.othersPerSecond() / refill.limitPerSecond()),
                best.weight(Tally.CAP) > 0.5,
                pausedNanos);
    }
}
