package io.headgate.core.budget;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.provider.Meter;
import org.junit.jupiter.api.Test;

class InferredBudgetTest {
    /** Ten calls a second, so its bucket holds 60. */
    private static InferredBudget budget(boolean doubtful) {
        double[] weights = new double[Tally.TERMS];
        weights[Tally.CALLS] = 1;
        return new InferredBudget(Meter.REQUESTS, weights, new InferredBudget.Rate(10, 30, 0, doubtful), 0);
    }

    private static int burstAt(double seconds, InferredBudget budget) {
        long now = Seconds.toNanos(seconds);
        int calls = 0;
        while (calls < 1000 && budget.readyAt(Estimate.REQUEST_ONLY, 0, now) <= now) {
            budget.take(Estimate.REQUEST_ONLY.atSend(), now);
            calls++;
        }
        return calls;
    }

    @Test
    void anOverdraftThatIsNotDrawnPilesUpNoHigherThanTheBucket() {
        assertThat(burstAt(60, budget(false))).isEqualTo(60);
        assertThat(burstAt(60, budget(true))).isEqualTo(120);
    }

    @Test
    void anOverdraftThatIsDrawnKeepsUpTwiceTheRate() {
        InferredBudget budget = budget(true);

        for (int second = 1; second <= 15; second++) {
            assertThat(burstAt(second, budget)).as("second %s", second).isEqualTo(20);
        }
    }
}
