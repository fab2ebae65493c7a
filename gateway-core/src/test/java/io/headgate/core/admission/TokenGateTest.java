package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.granted;
import static io.headgate.core.admission.Bench.reading;
import static io.headgate.core.admission.Bench.requests;
import static io.headgate.core.admission.Bench.tokens;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.budget.Seconds;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.Placement;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TokenGateTest {
    private final Bench bench = new Bench(channel("a").build());

    @Test
    void parallelCallsCannotOverdrawAConfiguredLimit() {
        Bench limited = new Bench(channel("a").tpm(1000).build());

        List<Caller> byPrompt = limited.web().prompt(400).cap(1).submit(10);
        limited.advance(5);

        assertThat(granted(byPrompt)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"openai", "groq", "openai-compatible"})
    void outputCapsAreReservedUntilThereIsHistory(String provider) {
        Bench limited = new Bench(channel("a").provider(provider).tpm(1000).build());

        List<Caller> calls = limited.web().prompt(5).cap(395).submit(10);
        limited.advance(5);

        assertThat(granted(calls)).isEqualTo(2);
    }

    @Test
    void aCallLargerThanTheLimitIsRefusedForGoodAndBlocksNobody() {
        Bench limited = new Bench(channel("a").tpm(500).build());

        assertThat(limited.web().prompt(5).submit().complete().isGranted()).isTrue();
        Decision.Refused refused = limited.web().prompt(5000).submit().refusal();

        assertThat(refused.reason()).isEqualTo(RefusalReason.NEVER_FITS);
        assertThat(refused.retryAfterNanos()).isEqualTo(-1);
        assertThat(refused.detail()).contains("5000", "500");
        assertThat(limited.web().prompt(5).submit().complete().grant().waitedNanos())
                .isZero();
        limited.assertIdle();
    }

    @Test
    void aFirstCallWithAHugeCapDoesNotStallTheAccount() {
        Bench limited = new Bench(channel("a").provider("anthropic").tpm(60_000).build());
        limited.web().cap(64_000).submit().await();

        assertThat(limited.web().cap(100).submit().await().isGranted()).isTrue();
    }

    @Test
    void oneCallThatUsedAServersToolDoesNotMakeLaterPromptsTooLarge() {
        Bench limited = new Bench(channel("a").tpm(30_000).build());
        limited.web().prompt(50).submit().finish(new Outcome.Completed(Usage.reported(20_000, 10)));
        limited.advance(60);

        assertThat(limited.web().prompt(8000).submit().complete().grant().reservedTokens())
                .isLessThan(16_000);
        limited.advance(60);
        assertThat(limited.web().prompt(29_900).submit().await().isGranted()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"anthropic, true", "openai, false"})
    void aCachedConversationMayOutgrowTheLimitWhereCacheReadsAreFree(String provider, boolean served) {
        Bench agent = new Bench(channel("a").provider(provider).build());
        agent.web()
                .prompt(25_000)
                .submit()
                .headers(200, tokens(30_000, 28_000))
                .finish(new Outcome.Completed(new Usage(25_000, 23_000, 0, 10, 0, false)));
        agent.advance(55);

        assertThat(agent.web().prompt(45_000).submit().await().isGranted()).isEqualTo(served);
        assertThat(agent.web().prompt(180_000).submit().refusal().reason()).isEqualTo(RefusalReason.NEVER_FITS);
    }

    @Test
    void anOutputCapAboveAConfiguredLimitNeverFits() {
        Bench limited = new Bench(channel("a").tpm(1000).build());

        assertThat(limited.web().prompt(5).cap(10_000).submit().refusal().reason())
                .isEqualTo(RefusalReason.NEVER_FITS);
    }

    @Test
    void aQueuedCallIsRefusedOnceTheLimitFallsBelowIt() {
        bench.warm(tokens(60_000, 2000));
        Caller small = bench.web().submit();
        Caller large = bench.jobs().prompt(40_000).submit();

        small.complete(tokens(30_000, 1900));

        assertThat(large.refusal().reason()).isEqualTo(RefusalReason.NEVER_FITS);
    }

    @Test
    void aBurstDrainsAtTheRefillRate() {
        bench.warm(requests(120, 0));

        List<Caller> burst = bench.web().submit(15);
        for (int step = 0; step < 54; step++) {
            bench.advance(0.1);
            long remaining = (step + 1) / 5 - granted(burst);
            List.copyOf(bench.running).forEach(call -> call.complete(requests(120, Math.max(0, remaining))));
        }

        assertThat(granted(burst)).isBetween(8L, 10L);
        assertThat(burst.get(0).grant().waitCause()).isEqualTo(WaitCause.REQUEST_BUDGET);
        assertThat(bench.channel("a").binding()).isEqualTo("requests");
    }

    /** The provider is played here: a bucket of 3,500 tokens that gains 1,000 a second, and answers in 0.1 s. */
    @Test
    void aBurstOfEqualCallsOnAColdChannelNeverOverdrawsASmallBucket() {
        List<Caller> burst = bench.web().prompt(1000).maxWait(30).submit(12);
        long level = 3500;
        for (int step = 0; step < 200; step++) {
            Map<Caller, Long> remaining = new LinkedHashMap<>();
            for (Caller call : bench.running) {
                level -= 1000;
                remaining.put(call, level);
            }
            assertThat(level).as("the bucket at step %s", step).isNotNegative();
            bench.advance(0.1);
            remaining.forEach((call, left) -> call.complete(tokens(60_000, left)));
            level += 100;
        }

        assertThat(granted(burst)).isEqualTo(12);
    }

    @Test
    void smallCallsPassALargeOneThatIsLateAnywayButOnlyForAWhile() {
        bench.warm(tokens(60_000, 1000));
        Caller large = bench.web().prompt(4000).submit();

        assertThat(bench.web().prompt(100).submit().isGranted()).isTrue();
        bench.advance(2.1);
        Caller small = bench.web().prompt(100).submit();

        assertThat(small.isWaiting()).isTrue();
        assertThat(large.await().decidedNanos).isLessThanOrEqualTo(small.await().decidedNanos);
    }

    @Test
    void aStaleHeaderDoesNotBringBackWhatWasSentSince() {
        bench.warm(tokens(60_000, 31_000));
        Caller slow = bench.web().prompt(1000).submit();
        for (int second = 1; second <= 20; second++) {
            bench.advance(1);
            bench.web().prompt(2250).submit().complete(tokens(60_000, 30_000 - 1250L * second));
        }

        slow.complete(tokens(60_000, 30_000));

        assertThat(bench.budget("a", "tokens").remaining()).isBetween(4500L, 5500L);
    }

    @Test
    void learnsThatTheOutputCapIsCharged() {
        long remaining = 500_000;
        bench.warm(tokens(600_000, remaining));
        assertThat(bench.budget("a", "tokens").chargesOutputCap()).isFalse();

        for (int i = 1; i <= 30; i++) {
            bench.advance(0.1);
            long prompt = 300L * (i % 4 + 1);
            long cap = 1000L * (i % 3 + 1);
            remaining += 1000 - prompt - cap;
            bench.web().prompt(prompt).cap(cap).submit().complete(tokens(600_000, remaining));
        }

        assertThat(bench.budget("a", "tokens").chargesOutputCap()).isTrue();
        assertThat(bench.budget("a", "tokens").othersShare()).isLessThan(0.05);
        assertThat(bench.web().prompt(1000).cap(4000).submit().grant().reservedTokens())
                .isBetween(4900L, 5100L);
    }

    @Test
    void anthropicsOutputBudgetHoldsCallsBackThoughInputIsPlenty() {
        Bench claude = new Bench(channel("a").provider("anthropic").build());
        claude.warm(
                reading("input-tokens", Meter.INPUT_TOKENS, 1_000_000, 1_000_000),
                reading("output-tokens", Meter.OUTPUT_TOKENS, 6000, 0));

        Caller call = claude.web().api(Api.MESSAGES).cap(64_000).submit();

        assertThat(call.isWaiting()).isTrue();
        assertThat(call.await().grant().waitCause()).isEqualTo(WaitCause.TOKEN_BUDGET);
    }

    @Test
    void cacheReadsAreGivenBackOnlyWhereTheyAreFree() {
        Bench both = new Bench(
                channel("free").provider("anthropic").tpm(60_000).build(),
                channel("charged").tpm(60_000).build());

        for (String name : List.of("free", "charged")) {
            Caller call = both.web()
                    .prompt(10_000)
                    .placed(new Placement.OnChannel(name))
                    .submit();
            call.finish(new Outcome.Completed(new Usage(10_000, 8000, 0, 0, 0, false)));
        }

        assertThat(both.budget("free", "tokens").remaining()).isEqualTo(58_000);
        assertThat(both.budget("charged", "tokens").remaining()).isEqualTo(50_000);
    }

    @Test
    void cachedPromptsFlowFiveTimesAsFastWhereFourFifthsOfThemAreFree() {
        assertThat(secondsForTenCachedPrompts("anthropic")).isBetween(19.0, 21.0);
        assertThat(secondsForTenCachedPrompts("openai")).isBetween(95.0, 105.0);
    }

    /** Once the first minute's 60,000 tokens are spent. */
    private static double secondsForTenCachedPrompts(String provider) {
        Bench bench = new Bench(channel("a").provider(provider).tpm(60_000).build()).warm();
        double waited = 0;
        for (int sent = 0; sent < 50; sent++) {
            Caller call = bench.jobs().prompt(10_000).submit().await();
            waited += sent < 40 ? 0 : Seconds.of(call.grant().waitedNanos());
            call.finish(new Outcome.Completed(new Usage(10_000, 8000, 0, 0, 0, false)));
        }
        return waited;
    }

    @Test
    void onlyACallThatWasNeverSentGetsItsTokensBack() {
        Bench limited = new Bench(channel("a").tpm(6000).build()).warm();

        limited.web().prompt(1000).submit().finish(new Outcome.Unused());
        limited.web().prompt(2000).submit().finish(new Outcome.Cancelled(Usage.estimated(2000, 0)));

        assertThat(limited.budget("a", "tokens").remaining()).isEqualTo(4000);
        limited.assertIdle();
    }

    @Test
    void theStatusShowsEachReservationOnceUntilItIsSettled() {
        Bench limited = new Bench(channel("a").tpm(6000).build()).warm().warm("other");
        Caller first = limited.web().prompt(1000).submit();
        Caller second = limited.web().model("other").prompt(2000).submit();
        long firstTokens = first.grant().reservedTokens();
        long secondTokens = second.grant().reservedTokens();

        assertThat(limited.channel("a").reservedRequests()).isEqualTo(2);
        assertThat(limited.channel("a").reservedTokens()).isCloseTo(firstTokens + secondTokens, within(1L));
        second.finish(new Outcome.Unused());
        assertThat(limited.channel("a").reservedTokens()).isEqualTo(firstTokens);
        first.complete();
        limited.assertIdle();
    }

    @Test
    void trafficAtNineTenthsOfAConfiguredLimitNeverWaits() {
        Bench limited = new Bench(channel("a").tpm(60_000).build());

        for (int second = 0; second < 300; second++) {
            assertThat(limited.web().prompt(900).submit().complete().grant().waitedNanos())
                    .isZero();
            limited.advance(1);
        }
    }

    @Test
    void batchLeavesAFloorForInteractiveCalls() {
        bench.warm(tokens(600_000, 30_000));
        bench.web().prompt(1000).submit().complete();
        List<Caller> flood = bench.jobs().prompt(1000).submit(100);

        assertThat(granted(flood)).isLessThan(25);
        assertThat(granted(bench.web().prompt(1000).submit(4))).isEqualTo(4);
    }

    static Stream<Reading> uselessReadings() {
        return Stream.of(
                new Reading("tokens", Meter.TOKENS, -1, -1, 0, -1, 0, 0),
                new Reading("tokens", Meter.TOKENS, -1, 50, -1, -1, 0, 0),
                tokens(30_000, 29_000),
                requests(60, 59),
                requests(10_000, 9999),
                tokens(Long.MAX_VALUE, Long.MAX_VALUE - 1000));
    }

    @ParameterizedTest
    @MethodSource("uselessReadings")
    void suchValuesDoNotLiftAConfiguredLimit(Reading reading) {
        Bench limited = new Bench(channel("a").tpm(1000).build()).warm(reading);

        List<Caller> calls = limited.web().prompt(400).cap(1).submit(10);
        limited.advance(5);

        assertThat(granted(calls)).isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource("uselessReadings")
    void unknownFrozenAndHugeValuesHoldNothingBack(Reading reading) {
        for (int i = 0; i < 100; i++) {
            bench.web().submit().await().complete(reading);
            bench.advance(0.001);
        }
        bench.advance(10);

        for (int round = 0; round < 200; round++) {
            List<Caller> calls = bench.web().prompt(250).submit(150);
            assertThat(granted(calls)).isEqualTo(150);
            bench.advance(0.005);
            calls.forEach(call -> call.complete(reading));
        }
        bench.assertIdle();
    }

    @Test
    void aLevelThatStandsStillWhileTheLimitIsCutIsNotTakenForFrozen() {
        for (long limit : new long[] {1_200_000, 1_200_000, 1_200_000, 1_200_000, 300_000, 300_000}) {
            bench.web().prompt(2000).submit().await().complete(tokens(limit, 37_000));
            bench.advance(0.1);
        }

        assertThat(granted(bench.web().prompt(2000).submit(100))).isBetween(10L, 20L);
    }

    private void seeADailyWindow(long... remainders) {
        long secondsLeft = 72_000;
        for (long remaining : remainders) {
            long reset = Seconds.toNanos((double) secondsLeft--);
            bench.web()
                    .submit()
                    .await()
                    .complete(new Reading("requests", Meter.REQUESTS, 14_400, remaining, reset, Reading.UNKNOWN, 0, 0));
            bench.advance(1);
        }
    }

    @Test
    void aFewChatsDoNotKeepADaysWindowFromBatch() {
        seeADailyWindow(14_000, 13_990, 13_980, 13_970);

        assertThat(bench.jobs().submit().await().isGranted()).isTrue();
    }

    @Test
    void anEmptyDailyWindowIsTriedAgainEveryTenMinutes() {
        seeADailyWindow(30, 20, 10, 0);
        assertThat(bench.web().submit().refusal().reason()).isEqualTo(RefusalReason.PREDICTED_WAIT);

        bench.advance(600);

        assertThat(granted(bench.web().submit(3))).isEqualTo(1);
    }

    @Test
    void a429WithoutHeadersLowersASlidingWindowToHalfOfWhatItRefused() {
        // A reset that keeps moving on shows a sliding window.
        long reset = Seconds.toNanos(9.99);
        for (long remaining : new long[] {50_000, 40_000, 30_000}) {
            bench.advance(0.5);
            bench.web()
                    .submit()
                    .await()
                    .complete(new Reading("tokens", Meter.TOKENS, 60_000, remaining, reset, Reading.UNKNOWN, 0, 0));
        }
        bench.advance(0.1);

        Caller refused = bench.web().prompt(26_000).submit().throttle(0.1);

        assertThat(bench.budget("a", "tokens").remaining()).isCloseTo(13_000, within(1L));
        bench.advance(1);
        assertThat(refused.isWaiting()).as("held beyond the provider's hint").isTrue();
    }

    @Test
    void twoKeysOfOneAccountAndTwoModelsOfOnePoolShareABudget() {
        Bench shared = new Bench(
                channel("a").account("org").pool("family", "big", "small").build(),
                channel("b").account("org").pool("family", "big", "small").build());

        shared.web().model("big").submit().complete(requests(60, 0));

        assertThat(shared.web().model("small").submit().isWaiting()).isTrue();
        assertThat(shared.web().model("other").submit().isGranted()).isTrue();
    }

    @Test
    void callsThatAreNotMeteredPassAnEmptyBudget() {
        bench.warm(requests(60, 0));

        assertThat(bench.web().api(Api.RESPONSES_UTILITY).submit().isGranted()).isTrue();
    }

    @Test
    void aColdChannelFeelsItsWayButHoldsNoInteractiveCallForASecond() {
        List<Caller> interactive = bench.web().submit(3000);
        List<Caller> batch = bench.jobs().submit(100);

        assertThat(granted(interactive)).isLessThan(4);
        bench.advance(0.9);
        assertThat(granted(interactive)).isEqualTo(3000);
        assertThat(granted(batch)).isLessThan(4);
    }

    @Test
    void madeUpModelNamesLeaveABoundedTrace() {
        for (int i = 0; i < 5000; i++) {
            bench.web().model("model-" + i).submit().complete(requests(60, 59));
        }

        assertThat(bench.channel("a").budgets()).hasSizeLessThan(600);
        assertThat(bench.web().model("m".repeat(257)).submit().refusal().reason())
                .isEqualTo(RefusalReason.UNKNOWN_MODEL);
    }
}
