package io.headgate.core.budget;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import org.junit.jupiter.api.Test;

class RefillTest {
    private static Refill after(long limit, double... remainingThenResetSeconds) {
        Refill refill = new Refill(limit, 60, false);
        for (int i = 0; i < remainingThenResetSeconds.length; i += 2) {
            long remaining = (long) remainingThenResetSeconds[i];
            long reset = Seconds.toNanos(remainingThenResetSeconds[i + 1]);
            refill.observe(new Reading("tokens", Meter.TOKENS, limit, remaining, reset, Reading.UNKNOWN, 0, 0), 0);
        }
        return refill;
    }

    @Test
    void oneReadingTellsAMinuteFromADay() {
        assertThat(after(10_000, 9999, 0.006).windowSeconds()).isEqualTo(60);
        assertThat(after(10_000, 9999, 8.64).windowSeconds()).isEqualTo(86_400);
    }

    @Test
    void aResetThatFallsWithTheRemainderIsAFixedWindow() {
        Refill refill = after(60_000, 50_000, 8.5, 40_000, 7.5);

        assertThat(refill.isFixedWindow()).isTrue();
        assertThat(refill.windowSeconds()).isEqualTo(10);
        assertThat(refill.perSecond()).isZero();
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
    void aResetTimeThatAgedDuringALongCallDoesNotLookLikeAFixedWindow() {
        Refill refill = new Refill(60_000, 60, false);
        long second = Seconds.toNanos(1);

        refill.observe(
                new Reading("tokens", Meter.TOKENS, 60_000, 30_000, 30 * second, Reading.UNKNOWN, 500, second), 0.5);
        refill.observe(
                new Reading("tokens", Meter.TOKENS, 60_000, 25_000, 15 * second, Reading.UNKNOWN, 500, second), 20);

        assertThat(refill.isFixedWindow()).isFalse();
        assertThat(refill.windowSeconds()).isEqualTo(60);
    }
}
