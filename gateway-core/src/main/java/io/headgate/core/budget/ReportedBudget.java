package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.BudgetStatus;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A budget that a provider reports in its headers. */
final class ReportedBudget implements Budget {
    /** A window whose length changes by more than this share was misread. */
    private static final double OTHER_WINDOW = 0.25;

    private final String name;
    private final Meter meter;
    private final Ledger ledger;
    private final Refill refill;
    private final FrozenCounter frozenCounter = new FrozenCounter();
    private final FilterBank filters;
    private final SampleTimes samples;
    private final FilteredLevel filtered;
    private double lastRemaining;
    private @Nullable SlidingLevel sliding;

    private ReportedBudget(
            String name,
            Meter meter,
            long limit,
            double windowSeconds,
            Ledger ledger,
            double[] weights,
            double trust,
            long now) {
        this.name = name;
        this.meter = meter;
        this.ledger = ledger;
        this.refill = new Refill(limit, windowSeconds, this::chargedSince);
        this.filters = new FilterBank(meter, weights, trust, ledger, refill);
        this.samples = new SampleTimes(ledger);
        this.filtered = new FilteredLevel(ledger, refill, filters, samples, now);
    }

    static ReportedBudget first(Reading reading, ChargeRule rule, Debit debit, Ledger ledger, long now) {
        double[] weights = Weights.of(reading.meter(), rule);
        ReportedBudget budget = new ReportedBudget(
                reading.budget(), reading.meter(), reading.limit(), Refill.MINUTE_SECONDS, ledger, weights, 0, now);
        budget.sample(reading, debit, true, now);
        if (reading.resetNanos() > 0) {
            budget.filtered.expectFirstReset(now + reading.resetNanos());
        }
        return budget;
    }

    static ReportedBudget restored(LearnedState.Reported saved, Ledger ledger, long elapsedNanos, long now) {
        double[] weights =
                saved.weights().stream().mapToDouble(Double::doubleValue).toArray();
        ReportedBudget budget = new ReportedBudget(
                saved.name(), saved.meter(), saved.limit(), saved.windowSeconds(), ledger, weights, 0.5, now);
        long savedNanos = now - elapsedNanos;
        if (saved.sliding()) {
            budget.refill.restoreSlidingWindow(now);
        } else if (saved.secondsToTurnover() > 0) {
            budget.refill.restoreFixedWindow(savedNanos + Seconds.toNanos(saved.secondsToTurnover()));
        } else {
            budget.refill.restoreBucket(saved.capacityShare());
        }
        budget.reshape(false, now);
        // Anchored in the past, so that the doubt about what others did meanwhile counts.
        budget.filters.anchor(saved.level(), savedNanos);
        if (budget.sliding != null) {
            budget.sliding.assume(saved.level(), savedNanos);
        }
        budget.samples.heardAt(savedNanos - Seconds.toNanos(saved.headerAgeSeconds()));
        return budget;
    }

    LearnedState.Reported saved(long now) {
        double level = level(now);
        double secondsToTurnover = refill.turnsAt() == Long.MAX_VALUE ? 0 : Seconds.of(refill.turnsAt() - now);
        List<Double> weights = Arrays.stream(weights()).boxed().toList();
        return new LearnedState.Reported(
                name,
                meter,
                (long) refill.limit(),
                refill.windowSeconds(),
                secondsToTurnover,
                sliding != null,
                capacity() / refill.limit(),
                level,
                Seconds.of(Math.max(0, now - heardNanos())),
                weights);
    }

    void observe(Reading reading, Debit debit, long now) {
        frozenCounter.observe(reading, debit, ledger, this, now);
        if (isFrozen()) {
            samples.heardAt(now);
            return;
        }
        filtered.turnOver(now);
        if (reading.limit() == refill.limit()
                ? samples.isWorthSampling((double) reading.remaining(), capacity(), now)
                : debit.sentNanos >= samples.newestSentNanos()) {
            sample(reading, debit, false, now);
        }
    }

    private void sample(Reading reading, Debit debit, boolean first, long now) {
        double perSecond = refill.limitPerSecond();
        double capacity = capacity();
        Shape shape = refill.shape();
        double windowSeconds = refill.windowSeconds();
        Turn.Sighting sighting = refill.observe(reading, debit.sentNanos, now);
        boolean reshaped = perSecond != refill.limitPerSecond() || capacity != capacity() || shape != refill.shape();
        if (reshaped) {
            reshape(
                    shape != refill.shape() || Math.abs(refill.windowSeconds() / windowSeconds - 1) > OTHER_WINDOW,
                    now);
        } else if (sighting == Turn.Sighting.EARLIER_WINDOW) {
            return;
        }
        samples.sampled(debit, now);
        lastRemaining = (double) (reading.remaining() - reading.rounding());
        if (sliding != null) {
            sliding.observe(reading, debit, now);
        }
        filters.observe(
                reading, debit, !first && !reshaped && sliding == null && sighting == Turn.Sighting.THIS_WINDOW, now);
        filtered.sampled(now);
    }

    private void reshape(boolean misread, long now) {
        filtered.reshape(misread, now);
        ledger.remember(refill.memorySeconds());
        sliding = refill.shape() == Shape.SLIDING_WINDOW
                ? new SlidingLevel(ledger, weights(), capacity(), refill.windowSeconds(), now)
                : null;
    }

    private double chargedSince(long nanos) {
        return charge(ledger.total().minus(ledger.totalAt(nanos)));
    }

    /** Takes in a 429, and says whether this budget was low enough to be the cause. */
    boolean explainThrottle(Debit refused, long now) {
        Estimate call = refused.estimate;
        double charge = charge(call.atSend());
        // The refusal may itself be the news that the cap is charged.
        double mostCharged = Math.max(charge, meter == Meter.TOKENS ? call.input() + call.cap() : 0);
        if (refill.shape() == Shape.FIXED_WINDOW && refused.sentNanos < refill.window.turn.beganByNanos()) {
            // The window that refused it is over.
            return true;
        }
        boolean hasOwnHeaders = samples.newestSentNanos() >= refused.sentNanos;
        double level = hasOwnHeaders ? lastRemaining : level(now);
        if (isFrozen() || level >= 1.25 * mostCharged + (hasOwnHeaders ? 0 : 3 * perSecond())) {
            return false;
        }
        if (sliding != null) {
            sliding.lowerTo(Math.min(level, charge) / 2, now);
        } else if (level(now) > charge) {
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

    long heardNanos() {
        return samples.lastNanos();
    }

    boolean isCurrent(long limit, long now) {
        return limit == refill.limit() && samples.isCurrent(now);
    }

    void assume(double level, long anchorNanos, long now) {
        filtered.assume(level, anchorNanos, now);
        if (sliding != null) {
            sliding.assume(level, now);
        }
    }

    void heardAt(long nanos) {
        samples.heardAt(nanos);
    }

    boolean isStale(long now) {
        return samples.isStale(now);
    }

    boolean isFrozen() {
        return frozenCounter.isFrozen();
    }

    boolean isPerMinute() {
        return refill.windowSeconds() == Refill.MINUTE_SECONDS;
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
        filtered.turnOver(now);
        double charge = charge(call.atSend());
        double needed = Math.min(charge + (filtered.awaitsTrial() ? 0 : keep), capacity());
        return sliding != null ? sliding.readyAt(needed, now) : filtered.readyAt(call, charge, keep, needed, now);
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
        return filtered.perSecond();
    }

    @Override
    public double level(long now) {
        filtered.turnOver(now);
        return sliding != null ? sliding.level(now) : filtered.level(now);
    }

    @Override
    public double charge(Tally tally) {
        return Math.max(
                0, sliding != null ? sliding.charge(tally) : filters.best().charge(tally));
    }

    @Override
    public double outputWeight() {
        return Math.max(0, filters.best().weight(Tally.OUTPUT));
    }

    @Override
    public boolean neverFits(Estimate call, long now) {
        // A sliding window's charge includes a part of what others use.
        return charge(call.atSend()) > refill.limit()
                && filters.best().charge(call.least()) > refill.limit()
                && refill.windowSeconds() >= Refill.MINUTE_SECONDS
                && !isStale(now);
    }

    @Override
    public double othersShare() {
        return Math.max(0, filters.best().othersPerSecond() / limitPerSecond());
    }

    @Override
    public boolean isPerishable() {
        return refill.isShortWindow() || (sliding != null && refill.windowSeconds() < Refill.MINUTE_SECONDS);
    }

    @Override
    public double secondsWithoutRefill(long now) {
        filtered.turnOver(now);
        return refill.turnsAt() == Long.MAX_VALUE
                ? 0
                : Seconds.of(Math.max(1, refill.window.turn.earliestNanos() - now));
    }

    @Override
    public @Nullable SlidingWindow slidingWindow() {
        return sliding;
    }

    @Override
    public void take(Tally tally, long now) {
        filtered.take(tally, now);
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
                othersShare(),
                filters.best().weight(Tally.CAP) > 0.5,
                pausedNanos);
    }
}
