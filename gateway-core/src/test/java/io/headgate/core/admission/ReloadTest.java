package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.WEB;
import static io.headgate.core.admission.Bench.policy;
import static io.headgate.core.admission.Bench.requests;
import static io.headgate.core.admission.Bench.tokens;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.budget.LearnedState;
import io.headgate.core.budget.Seconds;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.Policy;
import io.headgate.core.config.Secret;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.BudgetStatus;
import io.headgate.core.status.ChannelStatus;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReloadTest {
    @Test
    void budgetsQueuesAndDrainsSurviveAReloadAndANewKey() {
        Bench bench = new Bench(channel("a").build(), channel("b").build()).warm(requests(30, 0));
        bench.setDrained("b", true);
        Caller queued = bench.web().submit();
        bench.advance(1);

        bench.reconfigure(
                policy(channel("b").build(), channel("a").key("rotated").build()));

        assertThat(queued.isWaiting()).isTrue();
        assertThat(bench.channel("b").state()).isEqualTo(ChannelStatus.State.DRAINED);
        assertThat(queued.await().grant().channel().endpoint().apiKey()).isEqualTo(new Secret("rotated"));
        assertThat(queued.grant().waitedNanos()).isBetween(Seconds.toNanos(1.9), Seconds.toNanos(3));
    }

    @Test
    void raisingAConfiguredLimitMintsNothing() {
        Bench bench = new Bench(channel("a").tpm(1000).build());
        bench.web().prompt(900).cap(1).submit().complete();

        bench.reconfigure(policy(channel("a").tpm(2000).build()));

        assertThat(bench.budget("a", "tokens"))
                .extracting(BudgetStatus::limit, BudgetStatus::remaining)
                .containsExactly(2000L, 100L);
    }

    @Test
    void aChannelThatMovesStartsCold() {
        Bench bench = new Bench(channel("a").build()).warm(requests(30, 0));

        bench.reconfigure(policy(channel("a").baseUrl("http://127.0.0.1:2/v1").build()));

        assertThat(bench.channel("a").budgets()).isEmpty();
    }

    @Test
    void aRemovedChannelDrainsWhileItsQueueGoesElsewhere() {
        Bench bench = new Bench(channel("a").concurrency(1).build());
        List<Caller> calls = bench.web().submit(2);

        bench.reconfigure(policy(channel("b").build()));

        assertThat(calls.get(1).channel()).isEqualTo("b");
        assertThat(bench.channel("a").state()).isEqualTo(ChannelStatus.State.DRAINING);
        calls.get(0).complete();
        assertThat(bench.status().channels()).extracting(ChannelStatus::name).containsExactly("b");
    }

    @Test
    void waitingCallsOfARemovedClientAreRefused() {
        ChannelConfig channel = channel("a").concurrency(1).build();
        Bench bench = new Bench(channel).warm();
        Caller backingOff = bench.jobs().submit().fail(Failure.Kind.SERVER_ERROR);
        List<Caller> calls = bench.jobs().submit(2);

        bench.reconfigure(Policy.of(List.of(channel), List.of(WEB)));

        assertThat(calls.get(1).refusal().reason()).isEqualTo(RefusalReason.NOT_ALLOWED);
        assertThat(backingOff.await().refusal().reason()).isEqualTo(RefusalReason.NOT_ALLOWED);
        calls.get(0).complete();
        bench.assertIdle();
    }

    @Test
    void drainingLetsRunningCallsFinishAndAnswersThoseWithNowhereToGo() {
        Bench bench = new Bench(channel("a").concurrency(1).build()).warm();
        List<Caller> calls = bench.web().submit(8);

        bench.setDrained("a", true);

        assertThat(calls.subList(1, 8)).allMatch(call -> call.refusal().reason() == RefusalReason.NO_CHANNEL);
        assertThat(bench.channel("a").state()).isEqualTo(ChannelStatus.State.DRAINING);
        calls.get(0).complete();
        assertThat(bench.channel("a").state()).isEqualTo(ChannelStatus.State.DRAINED);
        assertThat(bench.scheduler.setDrained("nowhere", true, bench.now, new ArrayList<>()))
                .isFalse();
    }

    @Test
    void levelsAndPausesSurviveARestartAndAgeMeanwhile() {
        ChannelConfig channel = channel("a").rpm(600).build();
        Bench before = new Bench(channel).warm(tokens(60_000, 2000));
        before.web().submit().throttle(30);
        Bench after = new Bench(channel);

        after.scheduler.restore(before.scheduler.learned(before.now), Seconds.toNanos(10), after.now);

        assertThat(after.budget("a", "tokens").remaining()).isBetween(10_000L, 12_100L);
        assertThat(after.jobs().submit().await().grant().waitedNanos())
                .isBetween(Seconds.toNanos(19.9), Seconds.toNanos(20.1));
    }

    @Test
    void whatWasLearnedIsVoidAtAnotherProviderOrAddress() {
        Bench before = new Bench(channel("a").build()).warm(tokens(60_000, 2000));
        LearnedState learned = before.scheduler.learned(before.now);

        for (TestChannel moved :
                List.of(channel("a").provider("groq"), channel("a").baseUrl("http://127.0.0.1:2/v1"))) {
            Bench after = new Bench(moved.build());
            after.scheduler.restore(learned, 0, after.now);
            assertThat(after.channel("a").budgets()).isEmpty();
        }
    }

    /** Of 60,000, after a call that is sent half a second on. */
    private static void report(Bench bench, long remaining, double resetSeconds) {
        bench.advance(0.5);
        long reset = Seconds.toNanos(resetSeconds);
        bench.web()
                .submit()
                .await()
                .complete(new Reading("tokens", Meter.TOKENS, 60_000, remaining, reset, Reading.UNKNOWN, 0, 0));
    }

    private static Bench restarted(Bench before, double downSeconds) {
        Bench after = new Bench(channel("a").build());
        after.scheduler.restore(before.scheduler.learned(before.now), Seconds.toNanos(downSeconds), after.now);
        return after;
    }

    @Test
    void aSlidingWindowIsStillOneAfterARestart() {
        Bench before = new Bench(channel("a").build());
        for (long remaining : new long[] {50_000, 40_000, 30_000}) {
            report(before, remaining, 9.99);
        }
        assertThat(restarted(before, 0).budget("a", "tokens").remaining()).isBetween(29_000L, 31_000L);

        Bench after = restarted(before, 20);
        after.web().prompt(50_000).submit().complete();
        after.advance(9);
        assertThat(after.budget("a", "tokens").remaining()).isEqualTo(10_000);
        after.advance(2);
        assertThat(after.budget("a", "tokens").remaining()).isEqualTo(60_000);
    }

    @Test
    void aBucketThatHoldsLessThanItsLimitIsNoLargerAfterARestart() {
        Bench before = new Bench(channel("a").build());
        report(before, 8000, 2);
        report(before, 3000, 7);

        Bench after = restarted(before, 100);
        assertThat(after.budget("a", "tokens").remaining()).isBetween(9900L, 10_100L);
        report(after, 9000, 1);
        after.advance(100);
        assertThat(after.budget("a", "tokens").remaining()).isBetween(9900L, 10_100L);
    }
}
