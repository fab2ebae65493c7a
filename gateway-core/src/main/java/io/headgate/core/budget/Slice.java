package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;
import org.jspecify.annotations.Nullable;

/**
 * A reported limit for a minute that the provider enforces second by second. Calls are spaced evenly at its rate: one
 * goes once the one before it is paid off, so a call larger than a whole slice still goes. When two refusals point to
 * the same part of a second, the slices are fixed windows, and calls are packed into each instead. If refusals
 * go on, no second at all may hold more than a slice, which satisfies any provider but uses the least.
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

    /**
     * A budget that stays full shows the charge rule only roughly, so a prompt counts in full up to this many times
     * that.
     */
    private static final double LEARNED_ERROR = 2;

    /** After this many refusals that fit no fixed window, every second is taken to be one. */
    private static final int MAX_STRAYS = 3;

    /** A second, and a little for calls that do not take equally long to arrive. */
    private static final long SLIDING_NANOS = Seconds.toNanos(1.04);

    private final ReportedBudget whole;
    private final Ledger ledger;
    private double share = 1;
    private @Nullable SecondWindow window;
    private boolean packed;
    private long refusals;

    /** Refusals that no fixed window had foretold, the first among them. */
    private int strays;

    private long reviewedNanos;
    private double usedSinceReview;
    private int quietReviews;

    Slice(ReportedBudget whole, ChargeRule rule, Ledger ledger, long now) {
        super(
                "per-second-",
                whole.meter(),
                Weights.of(whole.meter() == Meter.TOKENS ? Meter.INPUT_TOKENS : whole.meter(), rule),
                BudgetStatus.Source.LEARNED,
                new Bucket(whole.limitPerSecond() * BURST_SECONDS, whole.limitPerSecond() * STEP, now));
        this.whole = whole;
        this.ledger = ledger;
        beginReview(0, now);
    }

    /** Whether the last second's calls were more than a second's worth of the limit. */
    boolean couldRefuse(Debit refused, long retryAfterNanos, long now) {
        double sent = chargedLately(now) + charge(refused.estimate.atSend());
        // A known slice is refused at its very edge, where our count may be a little short.
        double suspicious = strays > 0 && SecondWindow.canEndIn(retryAfterNanos) ? 0.5 : 0.9;
        return whole.isPerMinute() && sent > suspicious * whole.limitPerSecond();
    }

    private double chargedLately(long now) {
        return charge(ledger.total().minus(ledger.totalASecondAgo(now)));
    }

    /** Takes in a 429. Returns false when the pace is as slow as a slice can explain. */
    boolean throttled(Debit refused, long retryAfterNanos, long now) {
        boolean wasPacked = packed;
        refusals++;
        locateWindow(refused, retryAfterNanos, now);
        beginReview(0, now);
        // Even spacing suits any count of requests, so only tokens have other ways left to try at the full pace.
        int freeStrays = meter() == Meter.REQUESTS ? 1 : MAX_STRAYS;
        if (packed != wasPacked || (!packed && strays <= freeStrays)) {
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
        SecondWindow latest =
                SecondWindow.refusing(refused, retryAfterNanos, ledger, this, whole.limitPerSecond(), now);
        SecondWindow both = latest == null || window == null ? null : latest.inStepWith(window);
        strays += both == null || (packed && !SecondWindow.canEndIn(retryAfterNanos)) ? 1 : 0;
        packed = both != null && !isSliding();
        window = both != null ? both : latest;
    }

    /** Whether no more 429s speak for it than it takes to suspect a cap instead. */
    boolean isUnconfirmed() {
        return refusals <= 2;
    }

    private boolean isSliding() {
        return strays >= MAX_STRAYS;
    }

    /** Keeps up with the reported limit, and returns whether the slice is still worth keeping. */
    boolean review(long now) {
        double seconds = Seconds.of(now - reviewedNanos);
        if (seconds >= REVIEW_SECONDS) {
            boolean busy = usedSinceReview >= BUSY_SHARE * perSecond() * seconds;
            share = Math.min(1, share / STEP);
            strays = 1;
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
        double size = whole.limitPerSecond() * share;
        if (packed && window != null) {
            return window.readyAt(charge(call.atSend()), size, keep > 0, now);
        }
        if (isSliding()) {
            double room = Math.max(0, size - charge(call.atSend()));
            return Math.max(now, ledger.lastSince(ledger.total(), now, this, room) + SLIDING_NANOS);
        }
        return bucket.readyAt(0, now);
    }

    @Override
    public double unused(long now) {
        return Math.max(0, Ledger.MEMORY_SECONDS * perSecond() - chargedLately(now));
    }

    @Override
    public boolean isPerishable() {
        return packed || isSliding();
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
        } else if (!isSliding()) {
            bucket.take(tally.calls() < 0 ? -charge(tally.negated()) : charge(tally), now);
        }
    }

    @Override
    public double outputWeight() {
        return 0;
    }
}
