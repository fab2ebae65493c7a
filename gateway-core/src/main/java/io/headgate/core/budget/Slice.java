package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;
import org.jspecify.annotations.Nullable;

/**
 * A reported limit for a minute that the provider enforces second by second. Calls are spaced evenly at its rate: one
 * goes once the one before it is paid off, so a call larger than a whole slice still goes. When two refusals point to
 * the same part of a second, the slices are fixed windows, and calls are packed into each instead.
 */
final class Slice extends LocalBudget {
    /** Spaced calls keep a step under the limit, since they do not reach the provider as evenly as they leave. */
    private static final double STEP = 0.97;

    private static final double LEAST_SHARE = 0.6;

    /** What a late timer may make up for. */
    private static final double BURST_SECONDS = 0.01;

    /** A step is taken back after this long with no 429. */
    private static final double REVIEW_SECONDS = 60;

    /** Traffic above this part of the pace would gain little from bursts, and lose many calls in trying one. */
    private static final double BUSY_SHARE = 0.7;

    /** After this many reviews in a row with no 429 and no backlog, bursts are tried again. */
    private static final int QUIET_REVIEWS = 5;

    /** A budget that stays full shows the charge rule only roughly, so a prompt counts in full up to this many times that. */
    private static final double LEARNED_ERROR = 2;

    private final ReportedBudget whole;
    private double share = 1;
    private @Nullable SecondWindow window;
    private boolean packed;
    private long reviewedNanos;
    private double usedSinceReview;
    private int quietReviews;

    Slice(ReportedBudget whole, ChargeRule rule, Debit refused, long retryAfterNanos, long now) {
        super(
                "per-second-",
                whole.meter(),
                Weights.of(whole.meter() == Meter.TOKENS ? Meter.INPUT_TOKENS : whole.meter(), rule),
                BudgetStatus.Source.LEARNED,
                new Bucket(whole.limitPerSecond() * BURST_SECONDS, whole.limitPerSecond() * STEP, now));
        this.whole = whole;
        locateWindow(refused, retryAfterNanos, now);
        beginReview(0, now);
    }

    /** Takes in another 429. Returns false when the pace is as slow as a slice can explain. */
    boolean throttled(Debit refused, long retryAfterNanos, long now) {
        boolean wasPacked = packed;
        locateWindow(refused, retryAfterNanos, now);
        beginReview(0, now);
        if (packed != wasPacked) {
            return true;
        }
        if (share * STEP < LEAST_SHARE) {
            return false;
        }
        share *= STEP;
        follow(now);
        return true;
    }

    private void locateWindow(Debit refused, long retryAfterNanos, long now) {
        SecondWindow earlier = window;
        window = SecondWindow.canEndIn(retryAfterNanos)
                ? new SecondWindow(refused.sentNanos, retryAfterNanos, now)
                : null;
        packed = window != null && earlier != null && window.isInStepWith(earlier);
    }

    /** Keeps up with the reported limit, and returns whether the slice is still worth keeping. */
    boolean review(long now) {
        double seconds = Seconds.of(now - reviewedNanos);
        if (seconds >= REVIEW_SECONDS) {
            boolean busy = usedSinceReview >= BUSY_SHARE * perSecond() * seconds;
            share = Math.min(1, share / STEP);
            beginReview(busy ? 0 : quietReviews + (int) (seconds / REVIEW_SECONDS), now);
        }
        follow(now);
        return quietReviews < QUIET_REVIEWS && !whole.isStale(now);
    }

    private void beginReview(int quietSoFar, long now) {
        quietReviews = quietSoFar;
        reviewedNanos = now;
        usedSinceReview = 0;
    }

    private void follow(long now) {
        bucket.resize(whole.limitPerSecond() * BURST_SECONDS, whole.limitPerSecond() * share * STEP, now);
    }

    @Override
    public long readyAt(Estimate call, double keep, long now) {
        return packed && window != null
                ? window.readyAt(charge(call.atSend()), whole.limitPerSecond() * share, keep > 0, now)
                : bucket.readyAt(0, now);
    }

    @Override
    public boolean isPerishable() {
        return packed;
    }

    @Override
    public double charge(Tally tally) {
        double learned = whole.charge(tally);
        return Math.max(learned, Math.min(super.charge(tally), learned * LEARNED_ERROR));
    }

    @Override
    public void take(Tally tally, long now) {
        usedSinceReview += charge(tally);
        if (packed && window != null) {
            window.take(charge(tally), now);
        } else {
            bucket.take(tally.get(Tally.CALLS) < 0 ? -charge(tally.negated()) : charge(tally), now);
        }
    }

    @Override
    public double outputWeight() {
        return 0;
    }
}
