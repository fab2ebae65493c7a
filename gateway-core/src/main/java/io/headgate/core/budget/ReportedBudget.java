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

    /** While a budget is over half full, a sample this soon after the last is not worth its cost. */
    private static final long MIN_SAMPLE_GAP_NANOS = Seconds.toNanos(0.005);

    /** The same while it is all but full. */
    private static final long FULL_SAMPLE_GAP_NANOS = Seconds.toNanos(0.05);

    private static final double FULL_SHARE = 0.99;

    /** After this long with no sample, the limit may have changed. */
    private static final long STALE_NANOS = Seconds.toNanos(600);

    /** After this long with no sample and none to come, doubt stops holding calls back. */
    private static final long QUIET_NANOS = Seconds.toNanos(0.5);

    /** After this long with no sample of our own, a peer knows the charge rule better. */
    private static final long CURRENT_NANOS = Seconds.toNanos(30);

    private static final long MIN_WAIT_NANOS = Seconds.toNanos(0.001);

    /** Long enough for a trial to be refused. */
    private static final long TRIAL_GAP_NANOS = Seconds.toNanos(0.1);

    /** A window whose length changes by more than this share was misread. */
    private static final double OTHER_WINDOW = 0.25;

    /** A level below this share of the limit after a turn rests on a guess. */
    private static final double SURE_SHARE = 0.9;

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
        this.ceiling = new Bucket(refill.capacity(), refill.limitPerSecond(), now);
        this.filters = new FilterBank(meter, weights, trust, ledger, refill);
    }

    static ReportedBudget first(Reading reading, ChargeRule rule, Debit debit, Ledger ledger, long now) {
        double[] weights = Weights.of(reading.meter(), rule);
        ReportedBudget budget = new ReportedBudget(
                reading.budget(), reading.meter(), reading.limit(), Refill.MINUTE_SECONDS, ledger, weights, 0, now);
        budget.sample(reading, debit, true, now);
        budget.firstResetNanos = reading.resetNanos() > 0 ? now + reading.resetNanos() : Long.MAX_VALUE;
        return budget;
    }

    static ReportedBudget restored(LearnedState.Reported saved, Ledger ledger, long elapsedNanos, long now) {
        double[] weights =
                saved.weights().stream().mapToDouble(Double::doubleValue).toArray();
        ReportedBudget budget = new ReportedBudget(
                saved.name(), saved.meter(), saved.limit(), saved.windowSeconds(), ledger, weights, 0.5, now);
        // Anchored in the past, so that the doubt about what others did meanwhile counts.
        budget.filters.anchor(saved.level(), now - elapsedNanos);
        budget.sampledNanos = now - elapsedNanos;
        if (saved.secondsToTurnover() > 0) {
            budget.refill.restoreFixedWindow(now - elapsedNanos + Seconds.toNanos(saved.secondsToTurnover()));
            ledger.remember(budget.refill.memorySeconds());
        }
        return budget;
    }

    LearnedState.Reported saved(long now) {
        double level = level(now);
        double secondsToTurnover = refill.turnsAt() == Long.MAX_VALUE ? 0 : Seconds.of(refill.turnsAt() - now);
        List<Double> weights = Arrays.stream(weights()).boxed().toList();
        return new LearnedState.Reported(
                name, meter, (long) refill.limit(), refill.windowSeconds(), secondsToTurnover, level, weights);
    }

    void observe(Reading reading, Debit debit, long now) {
        frozenCounter.observe(reading, debit, ledger, this, now);
        if (isFrozen()) {
            sampledNanos = now;
            return;
        }
        turnOver(now);
        boolean sameLimit = reading.limit() == refill.limit();
        long gapNanos = reading.remaining() > FULL_SHARE * capacity() ? FULL_SAMPLE_GAP_NANOS : MIN_SAMPLE_GAP_NANOS;
        boolean idle = sameLimit && now - sampledNanos < gapNanos && reading.remaining() > capacity() / 2;
        if (!idle && (sameLimit || debit.sentNanos >= newestSentNanos)) {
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
        sampledNanos = now;
        newestSentNanos = Math.max(newestSentNanos, debit.sentNanos);
        lastRemaining = (double) (reading.remaining() - reading.rounding());
        if (sliding != null) {
            sliding.observe(reading, debit, now);
        }
        filters.observe(
                reading, debit, !first && !reshaped && sliding == null && sighting == Turn.Sighting.THIS_WINDOW, now);
        ceiling.set(Math.max(ceiling.level(now), capacity() - filters.best().chargedSince(ledger.total())), now);
    }

    private void reshape(boolean misread, long now) {
        ceiling.resize(capacity(), refill.limitPerSecond(), now);
        if (misread) {
            filters.restart();
        } else {
            filters.rescale();
        }
        ledger.remember(refill.memorySeconds());
        sliding = refill.shape() == Shape.SLIDING_WINDOW
                ? new SlidingLevel(ledger, weights(), capacity(), refill.windowSeconds(), now)
                : null;
    }

    private double chargedSince(long nanos) {
        return charge(ledger.total().minus(ledger.totalAt(nanos)));
    }

    private void turnOver(long now) {
        if (now < refill.turnsAt()) {
            return;
        }
        double left = Math.max(0, filters.best().level(ledger.total(), 0, now));
        double level = refill.window.turnOver(capacity(), left, filters.trialCharge(), now);
        filters.anchor(level, now);
        if (level < SURE_SHARE * capacity()) {
            filters.distrustLevel();
        }
        ceiling.set(capacity(), now);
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
        boolean hasOwnHeaders = newestSentNanos >= refused.sentNanos;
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
        turnOver(now);
        double charge = charge(call.atSend());
        double needed = Math.min(charge + (awaitsTrial() ? 0 : keep), capacity());
        if (sliding != null) {
            return sliding.readyAt(needed, now);
        }
        // A full budget admits any call, however much is in doubt.
        double mostHeldBack = capacity() - needed;
        // Only a call brings a sample, so one goes on little more than the best guess when none is on its way.
        if (ledger.sentNanos() <= newestSentNanos && now - sampledNanos > QUIET_NANOS) {
            mostHeldBack = Math.min(mostHeldBack, charge / 2);
        }
        double missing = filters.shortfall(call, needed, mostHeldBack, now);

        if (refill.shape() == Shape.FIXED_WINDOW) {
            return missing <= 0 ? now : Math.max(now, windowReadyAt(missing <= keep, now));
        }
        long refilled = missing <= 0 ? now : now + MIN_WAIT_NANOS + Seconds.toNanos(missing / perSecond());
        // One reading cannot tell a slow bucket from a window that is about to turn, so calls try from its reset on.
        if (!refill.isKnown() && sampledNanos < firstResetNanos) {
            long tryAt = Math.max(firstResetNanos, ledger.sentNanos() + TRIAL_GAP_NANOS);
            refilled = Math.min(refilled, Math.max(now, tryAt));
        }
        return Math.max(refilled, ceiling.readyAt(needed, now));
    }

    /** A floor shrinks as its window runs out, and a limit may be raised long before a day's window turns. */
    private long windowReadyAt(boolean heldByFloor, long now) {
        long staleNanos = Math.max(sampledNanos, ledger.sentNanos()) + STALE_NANOS;
        return Math.min(staleNanos, heldByFloor ? refill.window.turn.partWayAt(now) : refill.turnsAt());
    }

    /** The level after a turn may be a guess below the floor, and only a call can show that the window is full. */
    private boolean awaitsTrial() {
        return filters.isGuessed() && filters.best().chargedSince(ledger.total()) < filters.trialCharge() / 2;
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
        return sliding != null
                ? sliding.level(now)
                : Math.min(ceiling.level(now), filters.best().level(ledger.total(), refill.perSecond(), now));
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
        return Math.min(charge(call.atSend()), filters.best().charge(call.atSend())) > refill.limit()
                && refill.windowSeconds() >= Refill.MINUTE_SECONDS
                && !isStale(now);
    }

    @Override
    public double othersShare() {
        return Math.max(0, filters.best().othersPerSecond() / limitPerSecond());
    }

    /** The bursts of whoever else uses the budget fall on the floor too. */
    @Override
    public double floorScale(double poolAgeSeconds) {
        return (1 + othersShare()) * Budget.super.floorScale(poolAgeSeconds);
    }

    @Override
    public boolean isPerishable() {
        return refill.isShortWindow() || (sliding != null && refill.windowSeconds() < Refill.MINUTE_SECONDS);
    }

    @Override
    public double secondsWithoutRefill(long now) {
        turnOver(now);
        return refill.turnsAt() == Long.MAX_VALUE
                ? 0
                : Seconds.of(Math.max(1, refill.window.turn.earliestNanos() - now));
    }

    @Override
    public double slidingSeconds() {
        return refill.shape() == Shape.SLIDING_WINDOW ? refill.windowSeconds() : 0;
    }

    @Override
    public double refillWithin(double seconds, long now) {
        return sliding != null
                ? sliding.refillWithin(Seconds.toNanos(seconds), now)
                : Budget.super.refillWithin(seconds, now);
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
                othersShare(),
                filters.best().weight(Tally.CAP) > 0.5,
                pausedNanos);
    }
}
