package io.headgate.core.retry;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.budget.Seconds;
import org.junit.jupiter.api.Test;

/** An operator has pointed a channel that hung at another endpoint. */
class CircuitResetTest {
    private final Circuit circuit = new Circuit();

    @Test
    void onlyCallsSentSinceCanMakeItSeemToHang() {
        circuit.reset(at(5));
        callersGiveUp(at(1), at(20));
        assertThat(circuit.isFlaky(at(21))).isFalse();

        callersGiveUp(at(6), at(22));
        assertThat(circuit.isFlaky(at(23))).isTrue();
    }

    @Test
    void theOldEndpointsAnswersDoNotExcuseTheNewOne() {
        circuit.silence().answered("other", false, at(1), at(100));
        circuit.reset(at(101));
        circuit.silence().answered("other", false, at(2), at(110));
        callersGiveUp(at(102), at(120));
        assertThat(circuit.isFlaky(at(121))).isTrue();
    }

    private void callersGiveUp(long sentNanos, long now) {
        for (int i = 0; i < FailureRun.OUTAGE; i++) {
            circuit.silence().gaveUp("caller", false, sentNanos, now);
        }
    }

    private static long at(int seconds) {
        return Seconds.toNanos(seconds);
    }
}
