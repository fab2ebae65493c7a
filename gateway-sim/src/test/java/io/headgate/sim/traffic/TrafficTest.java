package io.headgate.sim.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class TrafficTest {
    private final RandomGenerator random = new SplittableRandom(1);

    @Test
    void aFlowOffersTheTokensItWasAskedFor() {
        Flow flow = new Flow("web", "interactive", Sizes.CODE).tokensPerMinute(1_000_000);

        assertThat(Flow.calls(List.of(flow), Duration.ofHours(1), 1).stream()
                        .mapToLong(call -> call.work().promptTokens())
                        .sum())
                .isCloseTo(60_000_000, withinPercentage(3));
    }

    @Test
    void spikesTakeTheFirstSecondOfEachPeriod() {
        Flow flow = new Flow("web", "interactive", Sizes.CONVERSATION)
                .callsPerSecond(20)
                .spikesEvery(Duration.ofSeconds(5));

        assertThat(Flow.calls(List.of(flow), Duration.ofSeconds(50), 1))
                .hasSizeBetween(900, 1100)
                .allMatch(call -> call.atNanos() % 5_000_000_000L < 1_000_000_000);
    }

    @Test
    void clientsFollowAHintAndGiveUpAfterThreeTries() {
        Reply hinted = SdkRetries.read(429, Map.of("retry-after", "2", "retry-after-ms", "1500")::get);

        assertThat(SdkRetries.delayNanos(hinted, 2, random)).hasValue(1_500_000_000);
        assertThat(SdkRetries.delayNanos(hinted, 3, random)).isEmpty();
    }

    @Test
    void clientsBackOffWhenTheHintIsTooLong() {
        Reply reply = SdkRetries.read(503, Map.of("retry-after", "61")::get);

        assertThat(SdkRetries.delayNanos(reply, 2, random).orElseThrow()).isBetween(750_000_000L, 1_000_000_000L);
    }

    @Test
    void clientsDoNotRetryTheirOwnFaultsOrWhenToldNotTo() {
        assertThat(SdkRetries.read(400, name -> null).retryable()).isFalse();
        assertThat(SdkRetries.read(503, Map.of("x-should-retry", "false")::get).retryable())
                .isFalse();
    }
}
