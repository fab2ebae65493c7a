package io.headgate.core.budget;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import org.junit.jupiter.api.Test;

class RefillTest {
    private static final long SECOND = Seconds.toNanos(1);

    private static Reading rough(long remaining, long resetSeconds) {
        return new Reading(
                "tokens", Meter.TOKENS, 60_000, remaining, resetSeconds * SECOND, Reading.UNKNOWN, 500, SECOND);
    }

    /** The readings are half a second apart. */
    private static Refill after(long limit, double... remainingThenResetSeconds) {
        Refill refill = new Refill(limit, 60, since -> 0);
        for (int i = 0; i < remainingThenResetSeconds.length; i += 2) {
            long remaining = (long) remainingThenResetSeconds[i];
            long reset = Seconds.toNanos(remainingThenResetSeconds[i + 1]);
            refill.observe(
                    new Reading("tokens", Meter.TOKENS, limit, remaining, reset, Reading.UNKNOWN, 0, 0),
                    i * SECOND / 2,
                    i * SECOND / 2);
        }
        return refill;
    }

    @Test
    void oneReadingTellsAMinuteFromADay() {
        assertThat(after(10_000, 9999, 0.006).windowSeconds()).isEqualTo(60);
        assertThat(after(10_000, 9999, 8.64).windowSeconds()).isEqualTo(86_400);
    }

    @Test
    void aBucketThatIsAllButFullAgainIsNotTakenForAFasterOne() {
        assertThat(after(1200, 1199, 0.007).windowSeconds()).isEqualTo(60);
    }

    @Test
    void aResetThatFallsWithTheRemainderIsAFixedWindow() {
        Refill refill = after(60_000, 50_000, 8.5, 40_000, 7.5);

        assertThat(refill.shape()).isEqualTo(Shape.FIXED_WINDOW);
        assertThat(refill.windowSeconds()).isEqualTo(10);
        assertThat(refill.perSecond()).isZero();
    }

    @Test
    void aResetThatKeepsMovingOnIsASlidingWindow() {
        Refill refill = after(60_000, 50_000, 9.99, 40_000, 9.99, 30_000, 9.99);

        assertThat(refill.shape()).isEqualTo(Shape.SLIDING_WINDOW);
        assertThat(refill.windowSeconds()).isEqualTo(10);
    }

    @Test
    void aRoughResetThatStandsStillWhileTheBudgetEmptiesIsNoBucket() {
        Refill refill = new Refill(60_000, 60, since -> 0);

        refill.observe(rough(59_000, 9), 0, 0);
        refill.observe(rough(50_000, 9), SECOND / 2, SECOND / 2);

        assertThat(refill.shape()).isEqualTo(Shape.FIXED_WINDOW);
        assertThat(refill.windowSeconds()).isEqualTo(10);
    }

    @Test
    void aClockThatIsTwoSecondsOffDoesNotMakeAMinuteADay() {
        Refill refill = new Refill(4000, 60, since -> 0);

        refill.observe(
                new Reading("requests", Meter.REQUESTS, 4000, 3999, 2 * SECOND, Reading.UNKNOWN, 0, SECOND), 0, 0);

        assertThat(refill.windowSeconds()).isEqualTo(60);
    }

    @Test
    void theLongResetOfABudgetInDebtDoesNotLengthenItsWindow() {
        assertThat(after(60_000, 0, 63, 50_000, 58, 40_000, 57.5, 30_000, 57).windowSeconds())
                .isEqualTo(60);
    }

    @Test
    void oneRoughResetDoesNotMakeABucketFaster() {
        Refill refill = new Refill(60_000, 60, since -> 0);

        refill.observe(rough(1000, 1), 0, 0);

        assertThat(refill.windowSeconds()).isEqualTo(60);
    }

    @Test
    void aBucketWithAnUnusualWindowIsMeasured() {
        assertThat(after(60_000, 40_000, 10, 20_000, 20).perSecond()).isCloseTo(2000, within(1.0));
    }

    @Test
    void aBucketThatHoldsLessThanItsLimitIsMeasured() {
        Refill refill = after(60_000, 8000, 2, 3000, 7);

        assertThat(refill.perSecond()).isEqualTo(1000);
        assertThat(refill.capacity()).isCloseTo(10_000, within(1.0));
    }

    @Test
    void aSmallBucketGrowsWhenMoreIsLeftThanItWasThoughtToHold() {
        Refill refill = after(60_000, 8000, 2, 3000, 7, 29_000, 1);

        assertThat(refill.shape()).isEqualTo(Shape.BUCKET);
        assertThat(refill.capacity()).isCloseTo(29_000 - Reset.TOLERANCE * 60_000, within(1.0));
    }

    @Test
    void aSmallBucketIsForgottenWhenTheLimitChanges() {
        Refill refill = after(60_000, 8000, 2, 3000, 7);

        refill.observe(
                new Reading("tokens", Meter.TOKENS, 120_000, 10_000, 55 * SECOND, Reading.UNKNOWN, 0, 0),
                SECOND,
                SECOND);

        assertThat(refill.capacity()).isEqualTo(120_000);
    }

    @Test
    void aResetTimeThatAgedDuringALongCallDoesNotLookLikeAFixedWindow() {
        Refill refill = new Refill(60_000, 60, since -> 0);

        refill.observe(rough(30_000, 30), 0, SECOND / 2);
        refill.observe(rough(25_000, 15), SECOND, 21 * SECOND);

        assertThat(refill.shape()).isEqualTo(Shape.BUCKET);
        assertThat(refill.windowSeconds()).isEqualTo(60);
    }
}
