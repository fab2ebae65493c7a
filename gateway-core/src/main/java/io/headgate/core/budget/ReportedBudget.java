package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.BudgetStatus;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A budget that a provider reports in its headers. */
final class ReportedBudget implements Budget {

    /** While a budget is over half full, a sample this soon after the last is not worth its cost. */
    private static final long MIN_SAMPLE_GAP_NANOS = Seconds.toNanos(0.005);

    /** After this long with no sample, the limit may have changed. */
    private static final long STALE_NANOS = Seconds.toNanos(600);

    /** After this long with no sample and none to come, doubt stops holding calls back. */
    private static final long QUIET_NANOS = Seconds.toNanos(0.5);

    /** After this long with no sample of our own, a peer knows the charge rule better. */
    private static final long CURRENT_NANOS = Seconds.toNanos(30);

    private static final long MIN_WAIT_NANOS = Seconds.toNanos(0.001);

    private static final long MIN_RECHECK_NANOS = Seconds.toNanos(0.02);

    private final String name;
    private final Meter meter;
    private final Ledger ledger;
    private final Refill refill;
    private final FrozenCounter frozenCounter = new FrozenCounter();
    private final FilterBank filters;

    /** The level if the budget had been full at the last sample; the filters do not know that refill stops there. */
    private final Bucket ceiling;

    private long sampledNanos = -MIN_SAMPLE_GAP_NANOS;

    /** When the call that brought the newest sample was sent. */
    private long newestSentNanos;

    /** When the first headers said that the budget would be full. */
    private long firstResetNanos = Long.MAX_VALUE;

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
        this.filters = new FilterBank(meter, weights, trust, ledger, refill);
    }

    static ReportedBudget first(Reading reading, ChargeRule rule, Debit debit, Ledger ledger, long now) {
        Refill refill = new Refill(reading.limit(), 60, false);
        refill.observe(reading, Seconds.of(now - debit.sentNanos));
        double[] weights = Weights.of(reading.meter(), rule);
        ReportedBudget budget = new ReportedBudget(reading.budget(), reading.meter(), ledger, refill, weights, 0, now);

        budget.sample(reading, debit, false, now);
        budget.firstResetNanos = reading.resetNanos() > 0 ? now + reading.resetNanos() : Long.MAX_VALUE;
        return budget;
    }

    static ReportedBudget restored(LearnedState.Reported saved, Ledger ledger, long elapsedNanos, long now) {
        Refill refill = new Refill(saved.limit(), saved.windowSeconds(), saved.secondsToTurnover() > 0);
        double[] weights =
                saved.weights().stream().mapToDouble(Double::doubleValue).toArray();
        ReportedBudget budget = new ReportedBudget(saved.name(), saved.meter(), ledger, refill, weights, 0.5, now);
        // Anchored in the past, so that the doubt about what others did meanwhile counts.
        budget.filters.anchor(saved.level(), now - elapsedNanos);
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
        frozenCounter.observe(reading, debit, ledger, this, now);
        if (isFrozen()) {
            sampledNanos = now;
            return;
        }
        turnOver(now);
        boolean sameLimit = reading.limit() == refill.limit();
        boolean idle = sameLimit && now - sampledNanos < MIN_SAMPLE_GAP_NANOS && reading.remaining() > capacity() / 2;
        if (idle || debit.sentNanos < (sameLimit ? windowStartNanos : newestSentNanos)) {
            return;
        }
        sample(reading, debit, !reshape(reading, debit, now), now);
    }

    private void sample(Reading reading, Debit debit, boolean comparable, long now) {
        sampledNanos = now;
        newestSentNanos = Math.max(newestSentNanos, debit.sentNanos);
        lastRemaining = (double) (reading.remaining() - reading.rounding());
        filters.observe(reading, debit, comparable, now);
        ceiling.set(Math.max(ceiling.level(now), capacity() - filters.best().chargedSince(ledger.total())), now);
    }

    /** Whether the reading changes the limit or how it refills, or is the first of a new window. */
    private boolean reshape(Reading reading, Debit debit, long now) {
        double perSecond = refill.limitPerSecond();
        double capacity = capacity();
        boolean fixed = refill.isFixedWindow();
        boolean turned = false;
        refill.observe(reading, Seconds.of(now - debit.sentNanos));
        if (!refill.isFixedWindow()) {
            windowEndNanos = Long.MAX_VALUE;
        } else if (reading.resetNanos() >= 0) {
            long rounding = Math.max(0, reading.resetRoundingNanos());
            long earliest = debit.sentNanos + reading.resetNanos() - rounding;
            long latest = now + reading.resetNanos() + rounding;
            turned = windowEndNanos < earliest;
            // A slow reply from the window before would otherwise bring this one's end forward.
            windowStartNanos = turned ? debit.sentNanos : windowStartNanos;
            windowEndNanos = turned ? latest : Math.min(windowEndNanos, latest);
        }
        boolean changed =
                perSecond != refill.limitPerSecond() || capacity != capacity() || fixed != refill.isFixedWindow();
        if (changed) {
            ceiling.resize(capacity(), refill.limitPerSecond(), now);
            filters.rescale();
        }
        return changed || turned;
    }

    private void turnOver(long now) {
        if (now >= windowEndNanos) {
            windowStartNanos = windowEndNanos;
            windowEndNanos = now + Seconds.toNanos(refill.windowSeconds());
            filters.anchor(capacity(), now);
            ceiling.set(capacity(), now);
        }
    }

    /** Takes in a 429, and says whether this budget was low enough to be the cause. */
    boolean explainThrottle(Debit refused, long now) {
        Estimate call = refused.estimate;
        double charge = charge(call.atSend());
        // The refusal may itself be the news that the cap is charged.
        double mostCharged = Math.max(charge, meter == Meter.TOKENS ? call.input() + call.cap() : 0);
        boolean hasOwnHeaders = newestSentNanos >= refused.sentNanos;
        double level = hasOwnHeaders ? lastRemaining : level(now);
        if (isFrozen() || level >= 1.25 * mostCharged + (hasOwnHeaders ? 0 : 3 * perSecond())) {
            return false;
        }
        if (level(now) > charge) {
            filters.anchor(Math.min(level, charge) / 2, now);
        }
        return true;
    }

    void retract(Debit debit, Tally refund) {
        filters.retract(debit, refund);
    }

    long anchorNanos() {
        return filters.best().anchorNanos();
    }

    boolean isCurrent(long limit, long now) {
        return limit == refill.limit() && now - sampledNanos < CURRENT_NANOS;
    }

    /** Takes the present level from another replica, which has it from a sample of {@code anchorNanos}. */
    void assume(double level, long anchorNanos, long now) {
        double netRefill = refill.perSecond() - filters.best().othersPerSecond();
        filters.anchor(level - netRefill * Seconds.of(now - anchorNanos), anchorNanos);
        ceiling.set(capacity(), now);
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
        return IntStream.range(0, Tally.TERMS)
                .mapToDouble(filters.best()::weight)
                .toArray();
    }

    double limitPerSecond() {
        return refill.limitPerSecond();
    }

    @Override
    public long readyAt(Estimate call, double keep, long now) {
        turnOver(now);
        double charge = charge(call.atSend());
        double needed = Math.min(charge + keep, capacity());
        // A full budget admits any call, however much is in doubt.
        double mostHeldBack = capacity() - needed;
        // Only a call brings a sample, so one goes on little more than the best guess when none is on its way.
        if (ledger.sentNanos() <= newestSentNanos && now - sampledNanos > QUIET_NANOS) {
            mostHeldBack = Math.min(mostHeldBack, charge / 2);
        }
        double missing = filters.shortfall(call, needed, mostHeldBack, now);

        if (refill.isFixedWindow()) {
            return missing <= 0 ? now : missing <= keep ? floorLowerAt(now) : windowEndNanos;
        }
        long refilled = missing <= 0 ? now : now + MIN_WAIT_NANOS + Seconds.toNanos(missing / perSecond());
        // One reading cannot tell a slow bucket from a window that is about to turn, so one call tries at its reset.
        if (!refill.isKnown() && ledger.sentNanos() <= newestSentNanos && sampledNanos < firstResetNanos) {
            refilled = Math.min(refilled, Math.max(now, firstResetNanos));
        }
        return Math.max(refilled, ceiling.readyAt(needed, now));
    }

    /** A fixed window's floor shrinks as the window runs out, so a call that only the floor holds asks again. */
    private long floorLowerAt(long now) {
        return windowEndNanos == Long.MAX_VALUE
                ? windowEndNanos
                : Math.min(windowEndNanos, now + Math.max(MIN_RECHECK_NANOS, (windowEndNanos - now) / 8));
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
        return refill.limitPerSecond() - filters.best().othersPerSecond();
    }

    @Override
    public double level(long now) {
        turnOver(now);
        return Math.min(ceiling.level(now), filters.best().level(ledger.total(), refill.perSecond(), now));
    }

    @Override
    public double charge(Tally tally) {
        return Math.max(0, filters.best().charge(tally));
    }

    @Override
    public double outputWeight() {
        return Math.max(0, filters.best().weight(Tally.OUTPUT));
    }

    @Override
    public boolean neverFits(Estimate call, long now) {
        return charge(call.atSend()) > refill.limit() && refill.windowSeconds() >= 60 && !isStale(now);
    }

    /** The bursts of whoever else uses the budget fall on the floor too. */
    @Override
    public double floorScale(double poolAgeSeconds) {
        double othersShare = Math.max(0, 1 - perSecond() / limitPerSecond());
        return (1 + othersShare) * Budget.super.floorScale(poolAgeSeconds);
    }

    @Override
    public boolean isPerishable() {
        return refill.isShortWindow();
    }

    @Override
    public double secondsWithoutRefill(long now) {
        turnOver(now);
        return windowEndNanos == Long.MAX_VALUE ? 0 : Seconds.of(windowEndNanos - now);
    }

    @Override
    public void take(Tally tally, long now) {
        turnOver(now);
        ceiling.take(filters.best().charge(tally), now);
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
                Math.max(0, filters.best().othersPerSecond() / refill.limitPerSecond()),
                filters.best().weight(Tally.CAP) > 0.5,
                pausedNanos);
    }
}
