package io.headgate.core.budget;

import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * One {@link LevelFilter} for each {@link Sampling}. The one that explains the headers best gives the figures, and a
 * call must fit under all that do about as well. The scheduler's lock owns it.
 */
final class FilterBank {
    private static final Sampling[] SAMPLINGS = Sampling.values();

    /** Standard deviations of the level that are held back. */
    private static final double CAUTION = 3;

    /** A bucket keeps what is held back, but a short window loses it at every turn. */
    private static final double SHORT_WINDOW_CAUTION = 0.7;

    /** With this many times as much to spare as is at stake, doubt need not be worked out. */
    private static final double FAR_FROM_EMPTY = 8;

    /** With this many times, the other filters need not be asked either. */
    private static final double BEYOND_DISPUTE = 64;

    /** A filter with this many times the best one's misfit has the timing wrong. */
    private static final double IMPLAUSIBLE = 2.5;

    private static final double TYPICAL_CALL_TOKENS = 1500;

    private static final int TRIAL_CALLS = 8;

    private final Meter meter;
    private final double[] firstWeights;
    private final double trust;
    private final Ledger ledger;
    private final Refill refill;
    private final LevelFilter[] filters = new LevelFilter[SAMPLINGS.length];
    private final List<LevelFilter> plausible = new ArrayList<>();
    private final boolean[] guessed = new boolean[SAMPLINGS.length];
    private LevelFilter best;

    FilterBank(Meter meter, double[] weights, double trust, Ledger ledger, Refill refill) {
        this.ledger = ledger;
        this.refill = refill;
        this.meter = meter;
        this.firstWeights = weights;
        this.trust = trust;
        best = freshFilters();
    }

    /** Starts afresh, since whatever was learned under a wrong refill made up for it. */
    void restart() {
        best = freshFilters();
    }

    private LevelFilter freshFilters() {
        // A first guess that errs low for small limits, where one call is much of the budget.
        double typicalCharge = meter == Meter.REQUESTS ? 1 : Math.clamp(refill.limit() / 100, 1, TYPICAL_CALL_TOKENS);
        Arrays.setAll(filters, _ -> new LevelFilter(meter, firstWeights, trust, typicalCharge));
        plausible.clear();
        Collections.addAll(plausible, filters);
        rescale();
        return filters[0];
    }

    LevelFilter best() {
        return best;
    }

    /** What a few calls cost, before much is known. */
    double trialCharge() {
        return TRIAL_CALLS * (meter == Meter.REQUESTS ? 1 : TYPICAL_CALL_TOKENS);
    }

    /** The limit, or how it refills, has changed. */
    void rescale() {
        for (LevelFilter filter : filters) {
            filter.setLimitPerSecond(refill.limitPerSecond());
        }
    }

    /** {@code comparable} is false when the reading cannot be set against the one before it. */
    void observe(Reading reading, Debit debit, boolean comparable, long now) {
        Sampling shown = refill.samplingOf(reading, debit.sentNanos, now);
        for (int i = 0; i < filters.length; i++) {
            Sample sample = (shown == null ? SAMPLINGS[i] : shown).place(reading, debit, ledger, now);
            if (sample.nanos() < filters[i].anchorNanos()) {
                continue;
            }
            if (comparable && !guessed[i]) {
                learn(filters[i], sample, debit);
            } else {
                filters[i].anchor(sample);
            }
            guessed[i] = false;
        }
        rank();
    }

    private void learn(LevelFilter filter, Sample sample, Debit debit) {
        double capacity = refill.capacity();
        double predicted = filter.level(sample.total(), refill.perSecond(), sample.nanos());
        double highest = Math.min(predicted, sample.remaining() + capacity / 50) + filter.chargedSince(sample.total());
        if (refill.shape() != Shape.BUCKET || highest < capacity) {
            // No provider shows debt, so zero only says that the level is no higher.
            if (sample.remaining() >= 1 || predicted > 0) {
                filter.learn(sample, refill.perSecond());
            }
        } else if (sample.remaining() < capacity && wasFullBefore(filter, debit)) {
            filter.anchor(Sample.exact(debit.sentNanos, debit.totalBeforeSend(), capacity));
            filter.learn(sample, refill.perSecond());
        } else {
            // Refill may have stopped at the capacity for an unknown time.
            filter.anchor(sample);
        }
    }

    /** Under light traffic each call finds the budget full, and what is then missing is its own charge. */
    private boolean wasFullBefore(LevelFilter filter, Debit debit) {
        Tally before = debit.totalBeforeSend();
        return !debit.retracted
                && filter.callsSince(before) == 0
                && filter.level(before, refill.perSecond(), debit.sentNanos) >= refill.capacity();
    }

    private void rank() {
        for (LevelFilter filter : filters) {
            best = misfit(filter) < misfit(best) ? filter : best;
        }
        plausible.clear();
        for (LevelFilter filter : filters) {
            if (misfit(filter) <= IMPLAUSIBLE * misfit(best)) {
                plausible.add(filter);
            }
        }
    }

    /**
     * The gate holds the level steady, and a filter with the wrong timing can fit that by deciding that calls cost next
     * to nothing. So the cheaper a filter says calls are, the better it has to fit: steeply so, since with calls of
     * one size it can fit almost exactly.
     */
    private static double misfit(LevelFilter filter) {
        double squared = filter.typicalCharge() * filter.typicalCharge();
        return filter.noise() / (squared * squared);
    }

    /** The level that was just anchored is only a guess, so the next sample teaches nothing. */
    void distrustLevel() {
        Arrays.fill(guessed, true);
    }

    boolean isGuessed() {
        return guessed[0];
    }

    void anchor(double level, long nanos) {
        Arrays.fill(guessed, false);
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

    /** By how much the level, less a margin for doubt of at most {@code mostHeldBack}, is under {@code needed}. */
    double shortfall(Estimate call, double needed, double mostHeldBack, long now) {
        if (spare(best, needed, now) >= BEYOND_DISPUTE * atStake(best, call, needed, now)) {
            return 0;
        }
        double caution = refill.isShortWindow() ? SHORT_WINDOW_CAUTION : CAUTION;
        double shortfall = 0;
        for (int i = 0; i < plausible.size(); i++) {
            LevelFilter filter = plausible.get(i);
            double spare = spare(filter, needed, now);
            if (spare < mostHeldBack && spare < FAR_FROM_EMPTY * atStake(filter, call, needed, now)) {
                double doubt = filter.doubt(ledger.total().plus(call.atSend()), now);
                shortfall = Math.max(shortfall, Math.min(mostHeldBack, caution * doubt) - spare);
            }
        }
        return shortfall;
    }

    private double spare(LevelFilter filter, double needed, long now) {
        return filter.level(ledger.total(), refill.perSecond(), now) - needed;
    }

    /** What has moved since the filter's last sample, and what this call may take. */
    private double atStake(LevelFilter filter, Estimate call, double needed, long now) {
        double refilled = refill.perSecond() * Seconds.of(now - filter.anchorNanos());
        return Math.abs(filter.chargedSince(ledger.total())) + refilled + needed + call.cap();
    }
}
