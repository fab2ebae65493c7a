package io.headgate.core.admission;

import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.admission.Bench.Request;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.Usage;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Channel "a" is preferred, and has answered both clients, but not lately. */
class SilentChannelTest {
    private final Bench bench =
            new Bench(channel("a").build(), channel("b").priority(2).build()).warm();

    SilentChannelTest() {
        bench.advance(600);
    }

    @Test
    void threeCallsGivenUpAfterALongWaitPutItLastUntilItAnswers() {
        giveUp(bench.web().submit(2), 30);
        Caller patient = bench.web().submit();
        giveUp(bench.web().submit(1), 30);
        assertThat(nextChannel()).isEqualTo("b");

        patient.headers(200);
        assertThat(nextChannel()).isEqualTo("a");
    }

    @Test
    void itGetsOneTrialCallAtGrowingIntervals() {
        giveUp(bench.web().submit(3), 30);
        for (int interval : List.of(30, 60, 120, 240, 300, 300)) {
            bench.advance(interval - 1);
            assertThat(nextChannel()).isEqualTo("b");
            bench.advance(1);
            List<Caller> trial = bench.web().submit(1);
            assertThat(nextChannel()).isEqualTo("b");
            giveUp(trial, 20);
        }
    }

    @Test
    void shortWaitsCountForNothing() {
        giveUp(bench.web().submit(5), 9);
        assertThat(nextChannel()).isEqualTo("a");
    }

    @Test
    void waitsDuringWhichItAnsweredAnyCallCountForNothing() {
        List<Caller> slow = bench.web().submit(5);
        bench.advance(1);
        bench.web().submit().complete();
        giveUp(slow, 100);
        assertThat(nextChannel()).isEqualTo("a");
    }

    @Test
    void anUnstreamedCallMustOutwaitTheSlowestRecentAnswer() {
        Request unstreamed = bench.web().unstreamed();
        answerAfter(180, unstreamed);
        answerAfter(1, unstreamed);

        giveUp(unstreamed.submit(3), 170);
        giveUp(unstreamed.submit(3), 190);
        assertThat(nextChannel()).isEqualTo("b");
    }

    @Test
    void aSlowAnswerExcusesNoStream() {
        answerAfter(180, bench.web().unstreamed());
        giveUp(bench.web().submit(3), 30);
        assertThat(nextChannel()).isEqualTo("b");
    }

    @Test
    void aSlowAnswerIsForgotten() {
        answerAfter(180, bench.web().unstreamed());
        bench.advance(600);
        giveUp(bench.web().unstreamed().submit(3), 30);
        assertThat(nextChannel()).isEqualTo("b");
    }

    @Test
    void oneClientsWordIsNotEnoughWhileItServesAnother() {
        answerAfter(1, bench.jobs());
        answerAfter(1, bench.web());
        giveUp(bench.web().submit(5), 30);

        giveUp(bench.jobs().submit(1), 30);
        assertThat(nextChannel()).isEqualTo("b");
    }

    @Test
    void itStillTakesCallsThatHaveNowhereElseToGo() {
        giveUp(bench.web().submit(3), 30);
        bench.setDrained("b", true);
        assertThat(bench.web().submit(5)).allMatch(call -> call.channel().equals("a"));
    }

    @Test
    void resumingItForgetsTheSilence() {
        giveUp(bench.web().submit(3), 30);
        bench.setDrained("a", false);
        assertThat(nextChannel()).isEqualTo("a");
    }

    private void answerAfter(int seconds, Request request) {
        Caller call = request.submit();
        bench.advance(seconds);
        assertThat(call.complete().channel()).isEqualTo("a");
        bench.advance(1);
    }

    /** Also checks that the calls went to "a". */
    private void giveUp(List<Caller> calls, int seconds) {
        bench.advance(seconds);
        for (Caller call : calls) {
            assertThat(call.channel()).isEqualTo("a");
            call.finish(new Outcome.Cancelled(Usage.estimated(100, 0)));
        }
    }

    private String nextChannel() {
        return bench.web().submit().complete().channel();
    }
}
