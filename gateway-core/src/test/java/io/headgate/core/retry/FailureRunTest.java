package io.headgate.core.retry;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FailureRunTest {
    private final FailureRun run = new FailureRun();

    @Test
    void threeCallsInARowAreAnOutageWhateverOrderTheyFailInAndWhileEarlierOnesEndWell() {
        assertThat(run.failed(12, 1)).isFalse();
        run.succeeded(8);
        assertThat(run.failed(10, 1)).isFalse();
        run.succeeded(9);

        assertThat(run.failed(11, 1)).isTrue();
    }

    @Test
    void theAttemptsOfOneCallAreNoOutage() {
        for (int attempt = 1; attempt <= 5; attempt++) {
            assertThat(run.failed(attempt, attempt)).isFalse();
        }
    }

    @Test
    void oldCallsThatBreakTogetherAreNoOutageOnceALaterOneHasEndedWell() {
        run.succeeded(20);

        for (int number = 1; number <= 5; number++) {
            assertThat(run.failed(number, 1)).isFalse();
        }
    }

    @Test
    void earlierScatteredFailuresCallForALongerRun() {
        for (int number : new int[] {1, 5, 10, 11, 12, 13}) {
            assertThat(run.failed(number, 1)).isFalse();
        }

        assertThat(run.failed(14, 1)).isTrue();
    }

    @Test
    void failuresBetweenHungCallsAreAnOutageInTheEnd() {
        for (int failure = 1; failure < 32; failure++) {
            assertThat(run.failed(2L * failure, 1)).isFalse();
        }

        assertThat(run.failed(64, 1)).isTrue();
    }
}
