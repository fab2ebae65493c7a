package io.headgate.core.budget;

import io.headgate.core.provider.Reading;
import java.util.Arrays;
import java.util.function.LongToDoubleFunction;
import java.util.stream.DoubleStream;

/**
 * What the headers say of a budget that is no bucket. It is taken for a fixed window until its reset moves on early or
 * a turn brings nothing back, and then for a sliding one, unless what is missing is far from what was sent within it.
 * The scheduler's lock owns it.
 */
final class Window {
    private static final double[] USUAL_SECONDS = {1, 2, 3, 5, 10, 15, 20, 30, 60, 300, 600, 3_600, 86_400};

    /** Rough resets cannot tell shorter windows apart, and it is safer to expect a turn too late. */
    private static final double SHORTEST_ROUGH_SECONDS = 5;

    /** The share of the limit by which our count may fall short of the provider's, since others may use it too. */
    private static final double MISCOUNT = 0.6;

    /** When this share of the limit is back before it is due, the window has turned. */
    private static final double EARLY_RETURN = 0.8;

    private static final int CONVICTION = 3;

    final Turn turn = new Turn();

    /** What this gateway has been charged since a given time. */
    private final LongToDoubleFunction chargedSince;

    /** A bucket here means that the resets fit no shape, and so say nothing. */
    private Shape shape = Shape.FIXED_WINDOW;

    private double leastSeconds;
    private double seconds = 1;
    private boolean rough;

    /** The reset of a sliding window that is in use may be the time to its next expiry, and not show its length. */
    private boolean seenUnused;

    /** Turns that were seen to refill a used window, less those that were not. */
    private int provenTurns;

    private long checkedTurnNanos;
    private double usedShare;
    private long slidingSinceNanos;

    Window(LongToDoubleFunction chargedSince) {
        this.chargedSince = chargedSince;
    }

    static DoubleStream usualSeconds() {
        return Arrays.stream(USUAL_SECONDS);
    }

    Shape shape() {
        return shape;
    }

    double seconds() {
        return seconds;
    }

    private boolean isProven() {
        return provenTurns > 0;
    }

    void restoreSliding(double knownSeconds, long now) {
        leastSeconds = knownSeconds;
        seconds = knownSeconds;
        shape = Shape.SLIDING_WINDOW;
        slidingSinceNanos = now;
    }

    void restoreFixed(double knownSeconds, long turnNanos) {
        leastSeconds = knownSeconds;
        seconds = knownSeconds;
        provenTurns = 1;
        turn.expect(turnNanos, turnNanos);
    }

    /** No reset is longer than the window. */
    void measure(Reading reading) {
        rough = Reset.isRough(reading);
        seenUnused |= reading.remaining() > 0.9 * reading.limit();
        long shownNanos = reading.resetNanos() - Math.max(0, reading.resetRoundingNanos()) / 2;
        double shown = Seconds.of(Math.max(shownNanos, reading.windowNanos())) * (1 - Reset.TOLERANCE);
        // Debt lengthens the reset of an empty budget.
        boolean mayBeDebt = reading.remaining() <= reading.rounding() && reading.windowNanos() <= 0;
        if (shown > leastSeconds && !(mayBeDebt && shown > Refill.MINUTE_SECONDS)) {
            leastSeconds = shown;
            double least = rough && shown > 1 ? Math.max(shown, SHORTEST_ROUGH_SECONDS) : shown;
            seconds = usualSeconds().filter(usual -> usual >= least).findFirst().orElse(least);
        }
    }

    /** Begins the next window, and returns the level to assume. {@code left} is what the last one ended with. */
    double turnOver(double limit, double left, double trialCharge, long now) {
        // Calls that were sent when it may already have turned count in both windows.
        boolean justTurned = Seconds.of(now - turn.latestNanos()) < seconds;
        double level = limit - (justTurned ? chargedSince.applyAsDouble(turn.earliestNanos()) : 0);
        turn.pass(Seconds.toNanos(seconds), isRegular(), now);
        // Until a turn has been seen to refill it, it is trusted for a few calls or a minute's pace.
        double trial = Math.max(trialCharge, limit * seconds / Refill.MINUTE_SECONDS);
        return isProven() ? level : Math.min(level, left + trial);
    }

    private boolean isRegular() {
        return isProven() || !rough;
    }

    Turn.Sighting observe(Reading reading, long sentNanos, long now) {
        // A slow reply's counter may have been read long before now.
        if (shape == Shape.SLIDING_WINDOW && Seconds.of(now - sentNanos) < seconds / 2) {
            checkSliding(reading, now);
        }
        if (shape != Shape.FIXED_WINDOW) {
            return Turn.Sighting.THIS_WINDOW;
        }
        Turn.Sighting sighting = turn.observe(reading, sentNanos, Seconds.toNanos(seconds), isRegular(), now);
        if (sighting == Turn.Sighting.SLID) {
            provenTurns--;
        } else if (sighting != Turn.Sighting.EARLIER_WINDOW) {
            checkTurn(reading, sentNanos);
        }
        if (provenTurns < 0) {
            boolean measured = seenUnused || Seconds.of(reading.resetNanos()) > seconds / 2;
            shape = measured && seconds <= Refill.MINUTE_SECONDS ? Shape.SLIDING_WINDOW : Shape.BUCKET;
            slidingSinceNanos = now;
        }
        return sighting;
    }

    private void checkTurn(Reading reading, long sentNanos) {
        boolean soonAfter = Seconds.of(sentNanos - turn.beganByNanos()) < Math.max(1, seconds / 4);
        if (checkedTurnNanos != turn.beganAfterNanos() && soonAfter) {
            double unexplained = unexplainedShare(reading, turn.beganAfterNanos());
            if (unexplained > MISCOUNT) {
                provenTurns--;
            } else if (usedShare > MISCOUNT && unexplained < MISCOUNT / 2) {
                provenTurns = Math.min(CONVICTION, provenTurns + 1);
            }
        }
        checkedTurnNanos = turn.beganAfterNanos();
        usedShare = 1 - (double) reading.remaining() / reading.limit();
    }

    private void checkSliding(Reading reading, long now) {
        long beganNanos = now - Seconds.toNanos(seconds);
        double unexplained = unexplainedShare(reading, beganNanos);
        if (unexplained > MISCOUNT && beganNanos > slidingSinceNanos) {
            shape = Shape.BUCKET;
        } else if (unexplained < -EARLY_RETURN) {
            shape = Shape.FIXED_WINDOW;
            provenTurns = 0;
            turn.expect(0, Long.MAX_VALUE);
        }
    }

    private double unexplainedShare(Reading reading, long sinceNanos) {
        return 1 - (reading.remaining() + chargedSince.applyAsDouble(sinceNanos)) / reading.limit();
    }
}
