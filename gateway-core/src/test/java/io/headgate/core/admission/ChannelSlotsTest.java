package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.granted;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.provider.Failure;
import io.headgate.core.status.ChannelStatus;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChannelSlotsTest {
    private final Bench bench = new Bench(channel("a").concurrency(2).build()).warm();

    @Test
    void cancelledStreamsGiveTheirSlotsBack() {
        for (int i = 0; i < 20; i++) {
            bench.web().submit().headers(200).finish(new Outcome.Cancelled(Usage.estimated(100, 5)));
        }

        assertThat(bench.web().submit().complete().isGranted()).isTrue();
        assertThat(bench.channel("a").state()).isEqualTo(ChannelStatus.State.ACTIVE);
        bench.assertIdle();
    }

    @Test
    void serviceResumesAfterARunOfTimeouts() {
        for (int i = 0; i < 10; i++) {
            bench.jobs().submit().await().finish(new Outcome.Broken(Failure.of(Failure.Kind.TIMEOUT), Usage.NONE));
        }

        bench.jobs().submit().await().complete();

        assertThat(granted(bench.web().submit(2))).isEqualTo(2);
    }

    @Test
    void silentCallsKeepTheirSlotsAndOutliveTheirMaxWait() {
        List<Caller> silent = bench.web().maxWait(1).submit(2);

        for (int minute = 0; minute < 30; minute++) {
            Caller later = bench.web().submit();
            bench.advance(60);
            assertThat(later.refusal().reason()).isEqualTo(RefusalReason.WAIT_TIMEOUT);
            assertThat(later.refusal().waitCause()).isEqualTo(WaitCause.CONCURRENCY);
        }

        silent.forEach(Caller::complete);
        bench.assertIdle();
    }

    @Test
    void aSlotIsHeldPastTheHeadersUntilTheStreamEnds() {
        List<Caller> calls = bench.web().submit(3);

        calls.get(0).headers(200);
        assertThat(calls.get(2).isWaiting()).isTrue();
        calls.get(0).finish(new Outcome.Completed(Usage.reported(100, 10)));
        assertThat(calls.get(2).isGranted()).isTrue();
    }

    @Test
    void batchTakesEverySlotOnlyWhileNoInteractiveCallIsAbout() {
        List<Caller> alone = bench.jobs().submit(2);
        assertThat(granted(alone)).isEqualTo(2);
        alone.forEach(Caller::complete);

        bench.web().submit().complete();

        assertThat(granted(bench.jobs().submit(2))).isEqualTo(1);
        assertThat(bench.web().submit().isGranted()).isTrue();
    }

    @Test
    void quickBatchCallsLeaveNoSlotIdleButNeverHoldThemAll() {
        Bench ten = new Bench(channel("a").concurrency(10).build()).warm();
        for (int i = 0; i < 100; i++) {
            ten.jobs().submit().complete();
            ten.advance(0.05);
        }
        Caller interactive = ten.web().submit();

        List<Caller> batch = ten.jobs().submit(12);
        assertThat(granted(batch)).isEqualTo(9);
        interactive.complete();

        assertThat(granted(batch)).isEqualTo(9);
        assertThat(ten.web().submit().isGranted()).isTrue();
    }

    @Test
    void aCallThatIsLateAnywayLetsAPromptOnePassButOnlyForAWhile() {
        Bench four = new Bench(channel("a").concurrency(4).build()).warm();
        List<Caller> running = four.web().submit(4);
        Caller late = four.web().submit();
        four.advance(1);
        Caller prompt = four.web().submit();

        running.get(0).complete();
        assertThat(prompt.isGranted()).isTrue();
        four.advance(1.1);
        Caller next = four.web().submit();
        running.get(1).complete();

        assertThat(late.isGranted()).isTrue();
        assertThat(next.isWaiting()).isTrue();
    }

    @Test
    void aParkedChannelDoesNotLetNewCallsPassOldOnesOnAnother() {
        Bench two = new Bench(
                        channel("a").build(),
                        channel("b").priority(1).concurrency(4).build())
                .warm();
        List<Caller> running = new ArrayList<>(
                List.of(two.web().submit().fail(Failure.Kind.BAD_KEY).await()));
        running.addAll(two.web().submit(3));
        Caller old = two.web().submit();
        two.advance(3);
        Caller fresh = two.web().submit();

        running.get(0).complete();

        assertThat(old.isGranted()).isTrue();
        assertThat(fresh.isWaiting()).isTrue();
    }

    @Test
    void withFewSlotsCallsKeepTheirOrder() {
        List<Caller> running = bench.web().submit(2);
        Caller late = bench.web().submit();
        bench.advance(1);
        bench.web().submit();

        running.get(0).complete();

        assertThat(late.isGranted()).isTrue();
    }

    @Test
    void aTicketCannotBeFinishedTwice() {
        Caller call = bench.web().submit().complete();

        assertThatThrownBy(() -> call.finish(new Outcome.Unused())).isInstanceOf(IllegalStateException.class);
        bench.assertIdle();
    }
}
