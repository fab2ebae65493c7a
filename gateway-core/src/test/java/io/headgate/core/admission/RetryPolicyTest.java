package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.granted;
import static io.headgate.core.admission.Bench.policy;
import static io.headgate.core.admission.Bench.tokens;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.budget.Seconds;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.provider.Failure;
import io.headgate.core.status.ChannelStatus;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RetryPolicyTest {
    private final Bench one = new Bench(channel("a").build()).warm();
    private final Bench two =
            new Bench(channel("a").build(), channel("b").priority(2).build()).warm();

    @Test
    void aBare429FailsOverAndRestsTheChannel() {
        assertThat(two.web()
                        .submit()
                        .headers(429)
                        .fail(Failure.Kind.RATE_LIMITED)
                        .channel())
                .isEqualTo("b");

        two.advance(0.5);
        assertThat(two.web().submit().channel()).isEqualTo("b");
        two.advance(5);
        assertThat(two.web().submit().channel()).isEqualTo("a");
    }

    @Test
    void retryAfterPausesEveryCallerAndAnEarlierSuccessCannotLiftIt() {
        Caller earlier = one.web().submit();
        Caller throttled = one.web().submit().throttle(3);
        Caller other = one.jobs().submit();

        earlier.complete(tokens(1_000_000, 999_000));
        one.advance(2.99);

        assertThat(List.of(throttled, other)).allMatch(Caller::isWaiting);
        assertThat(throttled.await().grant().waitCause()).isEqualTo(WaitCause.PAUSED);
        assertThat(other.await().isGranted()).isTrue();
    }

    @Test
    void aHintBeyondTheDeadlineIsRefusedAtOnceAndCostsNoRetry() {
        double before = one.status().retriesAvailable();

        Decision.Refused refused = one.web().submit().throttle(30).refusal();

        assertThat(refused.retryAfterNanos()).isGreaterThanOrEqualTo(Seconds.toNanos(30));
        assertThat(one.status().retriesAvailable()).isGreaterThanOrEqualTo(before);
        one.assertIdle();
    }

    @ParameterizedTest
    @EnumSource(names = {"OUT_OF_QUOTA", "BAD_KEY"})
    void anEmptyAccountOrARefusedKeyParksTheChannelUntilAProbeSucceeds(Failure.Kind kind) {
        assertThat(two.web().submit().fail(kind).complete().channel()).isEqualTo("b");
        assertThat(two.channel("a").state()).isEqualTo(ChannelStatus.State.PARKED);
        assertThat(two.channel("a").detail()).isNotEmpty();

        two.advance(25);
        assertThat(two.web().submit().complete().channel()).isEqualTo("b");
        two.advance(10);
        Caller probe = two.web().submit();
        assertThat(probe.channel()).isEqualTo("a");
        assertThat(two.web().submit().channel()).isEqualTo("b");

        probe.complete();
        assertThat(two.channel("a").state()).isEqualTo(ChannelStatus.State.ACTIVE);
    }

    @Test
    void oneModelsSpentQuotaRestsThatModelAlone() {
        two.warm("other");
        assertThat(two.web()
                        .submit()
                        .fail(Failure.Kind.MODEL_OUT_OF_QUOTA)
                        .complete()
                        .channel())
                .isEqualTo("b");

        two.advance(55);
        assertThat(two.web().model("other").submit().complete().channel()).isEqualTo("a");
        assertThat(two.web().submit().complete().channel()).isEqualTo("b");
        two.advance(10);
        assertThat(two.web().submit().channel()).isEqualTo("a");
    }

    @ParameterizedTest
    @EnumSource(names = {"MODEL_UNAVAILABLE", "UNAFFORDABLE"})
    void aModelThatKeepsFailingIsTriedLastButItsChannelIsNot(Failure.Kind kind) {
        two.warm("other");
        for (int i = 0; i < 2; i++) {
            Caller call = two.web().submit();
            assertThat(call.channel()).isEqualTo("a");
            assertThat(call.fail(kind).complete().channel()).isEqualTo("b");
        }

        assertThat(two.web().submit().complete().channel()).isEqualTo("b");
        assertThat(two.web().model("other").submit().complete().channel()).isEqualTo("a");
        two.advance(1.1);
        assertThat(two.web().submit().channel()).isEqualTo("a");
    }

    @Test
    void oneModelsOutageRestsThatModelAlone() {
        one.warm("other");
        one.web().submit(3).forEach(call -> call.fail(Failure.Kind.MODEL_UNAVAILABLE));

        Caller next = one.web().submit();
        one.advance(2.9);

        assertThat(next.isWaiting()).isTrue();
        assertThat(one.web().model("other").submit().isGranted()).isTrue();
        assertThat(next.await().isGranted()).isTrue();
    }

    @Test
    void oneCallThatAModelKeepsFailingRestsNothing() {
        Caller poison = one.web().submit();
        for (int i = 0; i < 3; i++) {
            poison.await().fail(Failure.Kind.MODEL_UNAVAILABLE);
        }

        assertThat(poison.refusal().reason()).isEqualTo(RefusalReason.ATTEMPTS_SPENT);
        assertThat(one.web().submit().isGranted()).isTrue();
    }

    @Test
    void aCallThatTheCreditDoesNotCoverFailsOverForNothingAndParksNothing() {
        double before = two.status().retriesAvailable();

        assertThat(two.web().submit().fail(Failure.Kind.UNAFFORDABLE).complete().channel())
                .isEqualTo("b");

        assertThat(two.status().retriesAvailable()).isGreaterThanOrEqualTo(before);
        assertThat(two.web().submit().channel()).isEqualTo("a");
    }

    @Test
    void aProbeThatIsNotRefusedEndsTheParkingBeforeItsAnswerDoes() {
        two.web().submit().fail(Failure.Kind.OUT_OF_QUOTA).complete();
        two.advance(31);
        assertThat(two.web().submit().channel()).isEqualTo("a");

        two.advance(6);

        assertThat(two.web().submit().channel()).isEqualTo("a");
    }

    @Test
    void streamsThatBrokeLateDoNotLengthenTheProbe() {
        List<Caller> streams = one.web().submit(3);
        one.advance(60);
        streams.forEach(call ->
                call.finish(new Outcome.Broken(Failure.of(Failure.Kind.CONNECTION_LOST), Usage.estimated(100, 900))));
        assertThat(one.channel("a").state()).isEqualTo(ChannelStatus.State.DOWN);
        one.web().submit().await();

        one.advance(1);

        assertThat(one.web().submit().isGranted()).isTrue();
    }

    @Test
    void aNewKeyOrAResumeEndsTheParking() {
        assertThat(one.web().submit().fail(Failure.Kind.BAD_KEY).refusal().reason())
                .isEqualTo(RefusalReason.NO_CHANNEL);
        one.reconfigure(policy(channel("a").build()));
        assertThat(one.jobs().submit().refusal().reason()).isEqualTo(RefusalReason.NO_CHANNEL);

        one.reconfigure(policy(channel("a").key("new").build()));
        one.web().submit().fail(Failure.Kind.OUT_OF_QUOTA);
        one.setDrained("a", false);

        assertThat(one.web().submit().isGranted()).isTrue();
    }

    @Test
    void aCallTooLargeForOneAccountTriesTheOtherAndNoMore() {
        Caller call = two.web().submit().fail(Failure.Kind.NEVER_FITS);

        assertThat(call.channel()).isEqualTo("b");
        assertThat(call.fail(Failure.Kind.NEVER_FITS).refusal().reason()).isEqualTo(RefusalReason.NEVER_FITS);
        assertThat(two.web().submit().channel()).isEqualTo("a");
    }

    @Test
    void theCallersOwnFaultIsNeitherRetriedNorHeldAgainstTheChannel() {
        for (int i = 0; i < 20; i++) {
            assertThat(one.web()
                            .submit()
                            .fail(Failure.Kind.CALLER_FAULT)
                            .refusal()
                            .retryAfterNanos())
                    .isEqualTo(-1);
        }

        assertThat(one.channel("a").state()).isEqualTo(ChannelStatus.State.ACTIVE);
    }

    @Test
    void aRampLimitSlowsTheCallsThatFollowThoughTheBudgetIsFull() {
        one.warm(tokens(1_000_000, 999_000));

        one.web().submit().headers(429).fail(Failure.Kind.RAMP_LIMITED);
        List<Caller> burst = one.jobs().submit(100);
        one.advance(1.2);

        assertThat(granted(burst)).isLessThan(10);
    }

    @Test
    void oneCallMakesAtMostThreeAttemptsWithBackoffBetween() {
        Caller call = one.web().submit().fail(Failure.Kind.SERVER_ERROR);

        assertThat(call.isWaiting()).isTrue();
        assertThat(call.await().grant().waitCause()).isEqualTo(WaitCause.RETRY_BACKOFF);
        call.fail(Failure.Kind.OVERLOADED).await().fail(Failure.Kind.TIMEOUT);

        assertThat(call.refusal().reason()).isEqualTo(RefusalReason.ATTEMPTS_SPENT);
        assertThat(one.channel("a").state()).isEqualTo(ChannelStatus.State.ACTIVE);
        one.assertIdle();
    }

    @Test
    void timeAtTheProviderDoesNotCountAsWaiting() {
        Caller call = one.web().submit();
        one.advance(60);

        assertThat(call.fail(Failure.Kind.TIMEOUT).await().isGranted()).isTrue();
    }

    @Test
    void retriesStayWithinATenthOfTrafficPlusTheReserve() {
        List<Caller> calls = two.web().submit(1000);

        calls.forEach(call -> call.fail(Failure.Kind.SERVER_ERROR));

        assertThat(calls)
                .filteredOn(call -> !(call.decision instanceof Decision.Refused))
                .hasSize(110);
        assertThat(calls.get(999).refusal().reason()).isEqualTo(RefusalReason.RETRY_BUDGET_SPENT);
        two.advance(70);
        assertThat(two.status().retriesAvailable()).isEqualTo(10);
    }

    @Test
    void aCallThatNeverReachedTheProviderFailsOverForFree() {
        List<Caller> calls = two.web().submit(200);

        calls.forEach(call -> call.fail(Failure.Kind.UNREACHABLE));

        assertThat(calls).allMatch(call -> call.channel().equals("b"));
        assertThat(two.status().retriesAvailable()).isEqualTo(30);
    }

    @Test
    void aDownChannelGetsOneProbeAtATimeAndWaitingCallsRideOutAShortOutage() {
        breakChannel(one);
        List<Caller> calls = one.web().submit(30);

        calls.get(0).await();
        assertThat(granted(calls)).isEqualTo(1);
        calls.get(0).complete();
        assertThat(granted(calls)).as("a gradual return").isLessThan(15);

        one.advance(2);
        assertThat(granted(calls)).isEqualTo(30);
    }

    @Test
    void aLongOutageRefusesInteractiveCallsAtOnceWhileBatchWaits() {
        breakChannel(one);
        for (int probe = 0; probe < 5; probe++) {
            one.jobs().submit().await().finish(new Outcome.Broken(Failure.of(Failure.Kind.SERVER_ERROR), Usage.NONE));
        }

        assertThat(one.web().submit().refusal().reason()).isEqualTo(RefusalReason.NO_CHANNEL);
        assertThat(one.jobs().submit().isWaiting()).isTrue();
    }

    @Test
    void aProbeWithALongAnswerDoesNotKeepTheChannelDown() {
        breakChannel(one);
        List<Caller> calls = one.web().submit(2);
        calls.get(0).await();

        one.advance(1);

        assertThat(calls.get(1).isGranted()).isTrue();
    }

    private static void breakChannel(Bench bench) {
        while (bench.channel("a").state() == ChannelStatus.State.ACTIVE) {
            bench.web().submit().finish(new Outcome.Broken(Failure.of(Failure.Kind.SERVER_ERROR), Usage.NONE));
        }
    }
}
