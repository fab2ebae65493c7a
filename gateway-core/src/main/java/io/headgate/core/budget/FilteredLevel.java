package io.headgate.core.budget;

/**
 * What is left of a bucket or a fixed window: the filters' estimate, under the ceiling that refill stops at, and begun
 * again at each turn. {@link SlidingLevel} is its counterpart. The scheduler's lock owns it.
 */
final class FilteredLevel {
    /** Long enough for a trial to be refused. */
    private static final long TRIAL_GAP_NANOS = Seconds.toNanos(0.1);

    /** A level below this share of the limit after a turn rests on a guess. */
    private static final double SURE_SHARE = 0.9;

    private final Ledger ledger;
    private final Refill refill;
    private final FilterBank filters;
    private final SampleTimes samples;

    /** The level if the budget had been full at the last sample. */
    private final Bucket ceiling;

    /** When the first headers said that the budget would be full. */
    private long firstResetNanos = Long.MAX_VALUE;

    FilteredLevel(Ledger ledger, Refill refill, FilterBank filters, SampleTimes samples, long now) {
        this.ledger = ledger;
        this.refill = refill;
        this.filters = filters;
        this.samples = samples;
        ceiling = new Bucket(refill.capacity(), refill.limitPerSecond(), now);
    }

    void expectFirstReset(long nanos) {
        firstResetNanos = nanos;
    }

    /** The filters have taken in a sample. */
    void sampled(long now) {
        double sinceSample = filters.best().chargedSince(ledger.total());
        ceiling.set(Math.max(ceiling.level(now), refill.capacity() - sinceSample), now);
    }

    void reshape(boolean misread, long now) {
        ceiling.resize(refill.capacity(), refill.limitPerSecond(), now);
        if (misread) {
            filters.restart();
        } else {
            filters.rescale();
        }
    }

    void turnOver(long now) {
        if (now < refill.turnsAt()) {
            return;
        }
        double left = Math.max(0, filters.best().level(ledger.total(), 0, now));
        double level = refill.window.turnOver(refill.capacity(), left, filters.trialCharge(), now);
        filters.anchor(level, now);
        if (level < SURE_SHARE * refill.capacity()) {
            filters.distrustLevel();
        }
        ceiling.set(refill.capacity(), now);
    }

    /** Takes the present level from another replica, which has it from a sample of {@code anchorNanos}. */
    void assume(double level, long anchorNanos, long now) {
        double netRefill = refill.perSecond() - filters.best().othersPerSecond();
        filters.anchor(level - netRefill * Seconds.of(now - anchorNanos), anchorNanos);
        ceiling.set(refill.capacity(), now);
    }

    void take(Tally tally, long now) {
        turnOver(now);
        ceiling.take(filters.best().charge(tally), now);
    }

    double level(long now) {
        return Math.min(ceiling.level(now), filters.best().level(ledger.total(), refill.perSecond(), now));
    }

    double perSecond() {
        return refill.limitPerSecond() - filters.best().othersPerSecond();
    }

    /** When it will hold {@code needed}, which covers the call's {@code charge} and a floor of up to {@code keep}. */
    long readyAt(Estimate call, double charge, double keep, double needed, long now) {
        // A full budget admits any call, however much is in doubt.
        double mostHeldBack = refill.capacity() - needed;
        // Only a call brings a sample, so one goes on little more than the best guess when none is on its way.
        if (samples.isQuiet(now)) {
            mostHeldBack = Math.min(mostHeldBack, charge / 2);
        }
        double missing = filters.shortfall(call, needed, mostHeldBack, now);
        if (refill.shape() == Shape.FIXED_WINDOW) {
            return missing <= 0 ? now : Math.max(now, windowReadyAt(missing <= keep, now));
        }
        return Math.max(bucketReadyAt(missing, now), ceiling.readyAt(needed, now));
    }

    private long bucketReadyAt(double missing, long now) {
        long refilled = missing <= 0 ? now : now + Refill.MIN_WAIT_NANOS + Seconds.toNanos(missing / perSecond());
        // One reading cannot tell a slow bucket from a window that is about to turn, so calls try from its reset on.
        if (!refill.isKnown() && samples.lastNanos() < firstResetNanos) {
            long tryAt = Math.max(firstResetNanos, ledger.sentNanos() + TRIAL_GAP_NANOS);
            return Math.min(refilled, Math.max(now, tryAt));
        }
        return refilled;
    }

    /** A floor shrinks as its window runs out, and a limit may be raised long before a day's window turns. */
    private long windowReadyAt(boolean heldByFloor, long now) {
        return Math.min(samples.allStaleNanos(), heldByFloor ? refill.window.turn.partWayAt(now) : refill.turnsAt());
    }

    /** The level after a turn may be a guess below the floor, and only a call can show that the window is full. */
    boolean awaitsTrial() {
        return filters.isGuessed() && filters.best().chargedSince(ledger.total()) < filters.trialCharge() / 2;
    }
}
