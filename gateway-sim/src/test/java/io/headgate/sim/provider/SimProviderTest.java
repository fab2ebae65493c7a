package io.headgate.sim.provider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import io.headgate.core.call.CallSize;
import io.headgate.core.provider.ChargeRule;
import java.time.Duration;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimProviderTest {
    private static final long SECOND = 1_000_000_000;
    private static final Quota TOKENS = Quota.tokensPerMinute(60_000);

    @Test
    void aBucketRefillsContinuouslyAndSaysWhenItIsFull() {
        SimProvider provider = provider(ProviderSpec.of(TOKENS).startingLevel(0));

        assertThat(accepted(provider, prompt(1360), 10 * SECOND).headers())
                .containsEntry("x-ratelimit-limit-tokens", "60000")
                .containsEntry("x-ratelimit-remaining-tokens", "8640")
                .containsEntry("x-ratelimit-reset-tokens", "51.36s");
    }

    @Test
    void a429CostsNothingAndHintsAtWhenTheCallFits() {
        SimProvider provider = provider(ProviderSpec.of(TOKENS).startingLevel(0));

        assertThat(rejected(provider, prompt(1500), 0).headers())
                .containsEntry("retry-after", "2")
                .containsEntry("retry-after-ms", "1500");
        accepted(provider, prompt(1500), 3 * SECOND / 2);
    }

    @Test
    void aSilentProviderGivesNothingAway() {
        ProviderSpec silent = ProviderSpec.of(TOKENS).startingLevel(0).headers(HeaderStyle.NONE);

        assertThat(rejected(provider(silent), prompt(10), 0).message()).doesNotContain("60000");
        assertThat(rejected(provider(silent.withoutHints()), prompt(10), 0).headers())
                .isEmpty();
    }

    @Test
    void aCallLargerThanTheLimitNeverFits() {
        assertThat(rejected(provider(ProviderSpec.of(TOKENS)), prompt(60_001), 0)
                        .message())
                .startsWith("Request too large");
    }

    @Test
    void aFixedWindowComesBackAllAtOnce() {
        SimProvider provider = provider(
                ProviderSpec.of(TOKENS.refilled(Quota.Refill.FIXED_WINDOW)).startingLevel(0));
        long turnover =
                Long.parseLong(rejected(provider, prompt(1), 0).headers().get("retry-after-ms")) * 1_000_000;

        rejected(provider, prompt(1), turnover - 1_000_000);
        accepted(provider, prompt(60_000), turnover);
        rejected(provider, prompt(1), turnover + 59 * SECOND);
    }

    @Test
    void aSlidingWindowGivesEachChargeBackAfterItsPeriod() {
        SimProvider provider = provider(ProviderSpec.of(TOKENS.refilled(Quota.Refill.SLIDING_WINDOW)));
        accepted(provider, prompt(20_000), 0);
        accepted(provider, prompt(40_000), 30 * SECOND);

        rejected(provider, prompt(1), 59 * SECOND);
        assertThat(rejected(provider, prompt(20_001), 60 * SECOND).headers()).containsEntry("retry-after", "30");
        accepted(provider, prompt(20_000), 60 * SECOND);
    }

    @Test
    void aSliceRefusesWhatTheHeadersSeemToAllow() {
        Quota requests = Quota.requestsPerMinute(60);
        SimProvider provider = provider(ProviderSpec.of(requests, requests.perSecondSlice(Quota.Refill.FIXED_WINDOW)));
        accepted(provider, prompt(1), 0);

        assertThat(rejected(provider, prompt(1), 0).headers()).containsEntry("x-ratelimit-remaining-requests", "59");
    }

    @ParameterizedTest
    @CsvSource({"FREE,1000,1000", "CAP,1500,1500", "CAP_REFUNDED,1500,1200", "ACTUAL,1000,1200"})
    void chargesByItsRule(ChargeRule.Output rule, double onArrival, double inTheEnd) {
        SimProvider provider = provider(ProviderSpec.of(TOKENS).charging(rule));

        Answer.Accepted call = accepted(provider, new Work(1000, 500, 200, false), 0);
        assertThat(tokens(provider, 0).used()).isEqualTo(onArrival);
        provider.finish(call, 200, 0);
        assertThat(tokens(provider, 0).used()).isEqualTo(inTheEnd);
    }

    @Test
    void anthropicsHeadersAreRounded() {
        SimProvider provider = provider(ProviderSpec.anthropic(50, 60_000, 8000).tokenizer(1.4, 0));

        assertThat(accepted(provider, prompt(1000), 0).headers())
                .containsEntry("anthropic-ratelimit-requests-remaining", "49")
                .containsEntry("anthropic-ratelimit-input-tokens-remaining", "59000")
                .containsEntry("anthropic-ratelimit-input-tokens-reset", "1970-01-01T00:00:01Z")
                .containsEntry("anthropic-ratelimit-tokens-remaining", "67000");
    }

    @Test
    void lateHeadersShowWhatHappenedDuringTheCall() {
        SimProvider provider = provider(ProviderSpec.of(TOKENS).headersSampledLate());
        Answer.Accepted first = accepted(provider, prompt(10_000), 0);
        accepted(provider, prompt(5000), 0);

        assertThat(provider.headers(first, SECOND)).containsEntry("x-ratelimit-remaining-tokens", "46000");
    }

    @Test
    void aConcurrencyCapCountsRunningCalls() {
        SimProvider provider = provider(ProviderSpec.of().concurrencyCap(1));
        Answer.Accepted first = accepted(provider, prompt(1), 0);

        assertThat(rejected(provider, prompt(1), 0).status()).isEqualTo(429);
        provider.finish(first, 0, SECOND);
        assertThat(provider.stats(4 * SECOND).quotaUsed()).isEqualTo(0.25);
        accepted(provider, prompt(1), 4 * SECOND);
    }

    @Test
    void whatIsOnOfferFollowsOtherUsersAndLimitChanges() {
        assertThat(tokens(provider(ProviderSpec.of(TOKENS).otherUser(0.4)), 600 * SECOND)
                        .offered())
                .isCloseTo(360_000, within(12_000.0));
        assertThat(tokens(provider(ProviderSpec.of(TOKENS).limitChange(Duration.ofSeconds(10), 2)), 20 * SECOND)
                        .offered())
                .isEqualTo(30_000);
    }

    @Test
    void anOutageEnds() {
        SimProvider provider = provider(ProviderSpec.of().outage(Duration.ZERO, Duration.ofSeconds(1)));

        assertThat(rejected(provider, prompt(1), 0).status()).isEqualTo(503);
        accepted(provider, prompt(1), SECOND);
    }

    @ParameterizedTest
    @CsvSource({"0,0s", "534,534ms", "8640,8.64s", "360000,6m0s", "3690000,1h1m30s"})
    void writesDurationsAsGoDoes(long millis, String text) {
        assertThat(HeaderStyle.goDuration(millis * 1_000_000)).isEqualTo(text);
    }

    private static SimProvider provider(ProviderSpec spec) {
        return new SimProvider(spec, new SplittableRandom(1), 0);
    }

    private static Work prompt(long tokens) {
        return new Work(tokens, CallSize.NO_CAP, 0, false);
    }

    private static Consumption tokens(SimProvider provider, long now) {
        return provider.stats(now).consumption().get("tokens per min");
    }

    private static Answer.Accepted accepted(SimProvider provider, Work work, long now) {
        return assertInstanceOf(Answer.Accepted.class, provider.admit(work, now));
    }

    private static Answer.Rejected rejected(SimProvider provider, Work work, long now) {
        return assertInstanceOf(Answer.Rejected.class, provider.admit(work, now));
    }
}
