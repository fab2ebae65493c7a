package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.requests;
import static io.headgate.core.admission.Bench.tokens;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.headgate.core.budget.Seconds;
import io.headgate.core.call.Outcome;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.BudgetStatus;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FleetPoolTest {
    private static final String ELSEWHERE = "http://127.0.0.1:2/v1";

    private final FleetBench fleet = new FleetBench(Bench.policy(channel("x").build()));
    private final Bench a = fleet.start();
    private final Bench b = fleet.start();

    @BeforeEach
    void join() {
        fleet.run(1);
    }

    private void answer(Bench replica, Reading... readings) {
        Bench.Caller call = replica.web().submit();
        for (int round = 0; round < 50 && call.isWaiting(); round++) {
            fleet.run(0.2);
        }
        call.complete(readings);
    }

    private static List<String> budgets(Bench replica) {
        return replica.channel("x").budgets().stream().map(BudgetStatus::budget).toList();
    }

    @Test
    void aFrozenHeaderDoesNotKeepTheOtherLevelsFromPeers() {
        for (int call = 0; call < 20; call++) {
            answer(a, requests(30, 29), tokens(600_000, 599_000 - call));
            fleet.run(0.2);
        }
        assertThat(budgets(a)).containsExactly("tokens");
        fleet.run(2);

        answer(a, requests(30, 29), tokens(600_000, 1000));
        fleet.run(0.4);

        assertThat(b.budget("x", "tokens").remaining()).isLessThan(10_000);
    }

    @Test
    void aHeaderThatStopsComingDoesNotKeepTheOtherLevelsFromPeers() {
        answer(a, requests(600, 599), tokens(600_000, 599_000));
        fleet.run(5);

        answer(a, tokens(600_000, 1000));
        fleet.run(0.4);

        assertThat(b.budget("x", "tokens").remaining()).isLessThan(10_000);
    }

    private static Reading window(long remaining, double resetSeconds) {
        return new Reading(
                "tokens", Meter.TOKENS, 60_000, remaining, Seconds.toNanos(resetSeconds), Reading.UNKNOWN, 0, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLimitThatTheProviderLiftedIsNotHandedBackByPeers(boolean fixedWindow) {
        answer(a, requests(600, 599), fixedWindow ? window(50_000, 8.5) : tokens(60_000, 50_000));
        fleet.run(1);
        answer(a, requests(600, 598), fixedWindow ? window(40_000, 7.5) : tokens(60_000, 40_000));

        for (int turn = 0; turn < 70; turn++) {
            answer(turn % 2 == 0 ? a : b, requests(600, 599 - turn));
            fleet.run(10);
        }

        assertThat(budgets(a)).containsExactly("requests");
        assertThat(budgets(b)).containsExactly("requests");
    }

    @Test
    void aQuietReplicaFollowsASlidingWindowAsOne() {
        // A reset that keeps moving on shows a sliding window.
        fleet.cutOff.addAll(List.of(a, b));
        for (long remaining : new long[] {50_000, 40_000, 30_000}) {
            fleet.run(0.6);
            answer(a, window(remaining, 9.99));
        }
        fleet.cutOff.clear();
        fleet.run(4);
        assertThat(b.budget("x", "tokens").remaining())
                .isCloseTo(a.budget("x", "tokens").remaining(), within(2000L));

        answer(a, window(5000, 9.99));
        fleet.run(0.4);
        assertThat(b.budget("x", "tokens").remaining()).isLessThan(10_000);
    }

    @Test
    void aReplicaThatHasMovedToAnotherServerTakesNoLimitOrPauseFromTheOldOne() {
        answer(a, tokens(60_000, 1000));
        a.jobs().submit().await().throttle(30).cancel();
        fleet.run(1);

        b.reconfigure(Bench.policy(channel("x").baseUrl(ELSEWHERE).build()));
        fleet.run(1);

        assertThat(budgets(b)).isEmpty();
        assertThat(b.web().submit().isGranted()).isTrue();
    }

    @Test
    void replicasWithOneServerInCommonShareWhatItTellsThem() {
        b.reconfigure(Bench.policy(
                channel("x").build(),
                channel("y").account("x").baseUrl(ELSEWHERE).build()));

        answer(a, tokens(60_000, 1000));
        fleet.run(0.4);

        assertThat(budgets(b)).containsExactly("tokens");
    }

    @Test
    void replicasThatReachAnAccountByDifferentUrlsStillSpendItsLimitOnce() {
        a.reconfigure(Bench.policy(channel("x").rpm(60).build()));
        b.reconfigure(Bench.policy(channel("x").baseUrl(ELSEWHERE).rpm(60).build()));
        fleet.run(1);

        a.web().submit(55);
        fleet.run(3);

        assertThat(b.budget("x", "requests").remaining()).isLessThan(10);
    }

    @ParameterizedTest
    @EnumSource(names = {"MODEL_OUT_OF_QUOTA", "RAMP_LIMITED"})
    void aPauseThatEndsInASlowStartDoesSoOnEveryReplica(Failure.Kind kind) {
        answer(a, requests(600_000, 599_999));
        fleet.run(10);
        Failure failure = new Failure(kind, Seconds.toNanos(60), null);
        a.jobs().submit().finish(new Outcome.Failed(failure)).cancel();
        // Sent before the pause is heard of, and heard of during it.
        b.jobs().submit().complete();
        fleet.run(55);
        List<Bench.Caller> here = a.jobs().submit(100);
        List<Bench.Caller> there = b.jobs().submit(100);

        fleet.run(5.4);

        assertThat(Bench.granted(there)).isBetween(1L, 5L);
        assertThat(Bench.granted(here)).isBetween(1L, 5L);
    }
}
