package io.headgate.core.budget;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.provider.Meter;
import org.junit.jupiter.api.Test;

class LevelFilterTest {
    private final LevelFilter filter = new LevelFilter(Meter.TOKENS, promptsAlone(), 0, 1000);

    private static double[] promptsAlone() {
        double[] weights = new double[Tally.TERMS];
        weights[Tally.PROMPT] = 1;
        return weights;
    }

    /** Each call has a prompt of 1,000 tokens, and the provider shows none of them as charged. */
    private double promptWeightAfterFreeCalls(double gapSeconds) {
        filter.anchor(Sample.exact(0, Tally.ZERO, 200_000));
        Tally total = Tally.ZERO;
        for (int call = 1; call <= 150; call++) {
            total = total.plus(Tally.atSend(1000, 0, 0, 0));
            filter.learn(Sample.exact(Seconds.toNanos(call * gapSeconds), total, 200_000), 0);
        }
        return filter.weight(Tally.PROMPT);
    }

    @Test
    void theRepliesToOneBurstDoNotMakePromptsLookFree() {
        assertThat(promptWeightAfterFreeCalls(0.0001)).isGreaterThan(0.8);
    }

    @Test
    void promptsThatStayFreeForSecondsAreLearnedToBeCheap() {
        assertThat(promptWeightAfterFreeCalls(0.05)).isLessThan(0.3);
    }
}
