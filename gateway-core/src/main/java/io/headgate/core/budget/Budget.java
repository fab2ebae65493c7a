package io.headgate.core.budget;

import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;
import org.jspecify.annotations.Nullable;

/** One limit that calls draw on. The scheduler's lock owns it. */
public interface Budget {
    /** Tells it apart within its pool, such as "tokens" or "requests-day". */
    String name();

    Meter meter();

    /** The most that it can hold. */
    double capacity();

    /** The refill that is left for this gateway. */
    double perSecond();

    /** The share of the refill that others use. */
    default double othersShare() {
        return 0;
    }

    /** The best guess of what it holds. */
    double level(long now);

    /** What replicas have left unused between them, and may now take up. */
    default double unused(long now) {
        return level(now);
    }

    /** What it takes for {@code tally}. */
    double charge(Tally tally);

    /** What it will take later for each token that a running call generates. */
    double outputWeight();

    /** Whether a call is too large for it even when it is full. */
    boolean neverFits(Estimate call, long now);

    /** The earliest time at which it can pay for {@code call} and still hold {@code keep}, or is full. */
    long readyAt(Estimate call, double keep, long now);

    /** The earliest time at which a call that can wait should draw on a level that is only assumed. */
    default long provenAt(Estimate call, double keep, long now) {
        return now;
    }

    /** Whether what a waiting call cannot use is about to be lost, so that smaller calls may as well have it. */
    default boolean isPerishable() {
        return false;
    }

    /** How long a reserve has to last because nothing is added meanwhile; 0 for a budget that refills continuously. */
    default double secondsWithoutRefill(long now) {
        return 0;
    }

    /** Null for a budget of any other shape. */
    default @Nullable SlidingWindow slidingWindow() {
        return null;
    }

    /** A new pool's load and charge rule are rough guesses, so its floor starts larger; lower classes get it later. */
    default double floorScale(double poolAgeSeconds) {
        double firstExtra = 1.5;
        double settlingSeconds = 30;
        return 1 + firstExtra * Math.max(0, 1 - poolAgeSeconds / settlingSeconds);
    }

    /** Records a charge, or with negative amounts a refund. */
    void take(Tally tally, long now);

    BudgetStatus status(String pool, long pausedNanos, long now);
}
