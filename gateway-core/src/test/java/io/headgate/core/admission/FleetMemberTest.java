package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.granted;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.budget.LearnedState;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.Usage;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.core.provider.Failure;
import io.headgate.core.status.ChannelStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetMemberTest {
    private FleetBench fleet;
    private Bench a;
    private Bench b;
    private Bench c;

    private void start(Policy policy) {
        fleet = new FleetBench(policy);
        a = fleet.start();
        b = fleet.start();
        c = fleet.start();
        fleet.run(1);
    }

    private void start(TestChannel channel) {
        start(Bench.policy(channel.build()));
    }

    private ClientConfig startWithClient(Limits limits) {
        start(teamPolicy(limits));
        return team(limits);
    }

    private static ClientConfig team(Limits limits) {
        return new ClientConfig("team", List.of(), "interactive", 1, ModelMap.ALL, limits, Limits.UNSET, null);
    }

    private static Policy teamPolicy(Limits limits) {
        return Policy.of(List.of(channel("x").build()), List.of(team(limits)));
    }

    private List<Bench.Caller> onEach(ClientConfig client, int calls) {
        return Stream.of(a, b, c)
                .flatMap(replica -> replica.from(client).prompt(1).submit(calls).stream())
                .toList();
    }

    private static void restoreCap(Bench replica, int cap) {
        LearnedState.Account known =
                replica.scheduler.learned(replica.now).accounts().getFirst();
        replica.scheduler.restore(
                new LearnedState(List.of(new LearnedState.Account("x", known.origins(), Map.of("x", cap), List.of()))),
                0,
                replica.now);
    }

    private static ChannelStatus.State state(Bench replica) {
        return replica.channel("x").state();
    }

    @Test
    void slotsGoToTheReplicaWithDemandAndMoveOnlyAsCallsEnd() {
        start(channel("x").concurrency(10));
        List<Bench.Caller> batch = a.jobs().submit(30);
        fleet.run(10);
        assertThat(granted(batch)).isEqualTo(10);

        Bench.Caller interactive = b.web().submit();
        fleet.run(1);
        assertThat(interactive.isWaiting()).isTrue();
        a.running.get(0).complete();
        fleet.run(0.6);
        assertThat(interactive.isGranted()).isTrue();
        assertThat(a.running).hasSize(9);
    }

    @Test
    void replicasTakeTurnsAtASingleSlot() {
        start(channel("x").concurrency(1));
        onEach(Bench.JOBS, 5);
        List<Bench> served = new ArrayList<>();
        for (int turn = 0; turn < 6; turn++) {
            fleet.run(2);
            List<Bench> busy =
                    Stream.of(a, b, c).filter(each -> !each.running.isEmpty()).toList();
            assertThat(busy).hasSize(1);
            served.add(busy.get(0));
            busy.get(0).running.get(0).complete();
        }
        assertThat(served).containsExactly(a, b, c, a, b, c);
    }

    @Test
    void aKilledReplicasSlotsComeBackWhenItExpiresAndAStoppedOnesAtOnce() {
        start(channel("x").concurrency(9));
        onEach(Bench.JOBS, 20);
        fleet.run(10);
        fleet.kill(c);
        fleet.run(4);
        assertThat(a.running.size() + b.running.size()).isEqualTo(6);
        fleet.run(2);
        assertThat(a.running.size() + b.running.size()).isEqualTo(9);
        fleet.stop(b);
        fleet.run(0.4);
        assertThat(a.running).hasSize(9);
    }

    @Test
    void aStoreThatRestartsEmptyLendsNothingTwice() {
        start(channel("x").concurrency(9));
        onEach(Bench.JOBS, 20);
        fleet.run(10);
        fleet.cutOff.addAll(List.of(a, b, c));
        fleet.run(10);
        fleet.emptyStore();
        fleet.cutOff.remove(a);
        fleet.run(2);
        assertThat(List.of(a, b, c)).allMatch(replica -> replica.running.size() == 3);
    }

    @Test
    void aReplicaThatNeverReachedTheStoreKeepsToItsAssumedShare() {
        Policy policy = Bench.policy(channel("x").concurrency(12).build());
        fleet = new FleetBench(policy);
        a = fleet.start(policy, 4);
        fleet.cutOff.add(a);
        a.web().submit(12);
        fleet.run(2);
        assertThat(a.running).hasSize(3);
        assertThat(fleet.member(a).status().connected()).isFalse();
    }

    @Test
    void aTypedInLimitIsSpentOnceByTheFleetAndNotAgainByALateReplica() {
        start(channel("x").rpm(60));
        List<Bench.Caller> calls = onEach(Bench.WEB, 60);
        fleet.run(5);
        assertThat(granted(calls)).isBetween(60L, 68L);

        Bench late = fleet.start();
        List<Bench.Caller> more = late.web().submit(60);
        fleet.run(2);
        assertThat(granted(more)).isLessThanOrEqualTo(3);
    }

    @Test
    void oneReplicaCanSpendTheWholeOfATypedInLimit() {
        start(channel("x").rpm(60));
        List<Bench.Caller> calls = a.web().submit(55);
        fleet.run(3);
        assertThat(granted(calls)).isEqualTo(55);
    }

    @Test
    void aPauseHoldsEveryReplicaAndEndsOnTime() {
        start(channel("x"));
        a.jobs().submit().throttle(30).cancel();
        fleet.run(0.4);
        Bench.Caller elsewhere = b.jobs().submit();
        fleet.run(29);
        assertThat(elsewhere.isWaiting()).isTrue();
        fleet.run(1);
        assertThat(elsewhere.isGranted()).isTrue();
    }

    @Test
    void aRefusedKeyParksTheChannelWhereverThatKeyIsUsed() {
        start(channel("x").key("old"));
        Bench rotated = fleet.start(Bench.policy(channel("x").key("new").build()), 0);
        a.web().submit().fail(Failure.Kind.BAD_KEY);
        fleet.run(1);
        assertThat(state(b)).isEqualTo(ChannelStatus.State.PARKED);
        assertThat(state(rotated)).isEqualTo(ChannelStatus.State.ACTIVE);

        c.setDrained("x", false);
        fleet.run(1);
        assertThat(state(a)).isEqualTo(ChannelStatus.State.ACTIVE);
    }

    @Test
    void aLearnedCapEndsWhenItsChannelMovesToAnotherServer() {
        start(channel("x"));
        restoreCap(a, 9);
        fleet.run(1);
        assertThat(b.channel("x").concurrencyLimit()).isPositive();

        Policy moved =
                Bench.policy(channel("x").baseUrl("http://127.0.0.1:2/v1").build());
        Stream.of(a, b, c).forEach(replica -> replica.reconfigure(moved));
        fleet.run(1);

        assertThat(b.channel("x").concurrencyLimit()).isNegative();
    }

    @Test
    void aChannelThatHasMovedTakesNoCapOrParkingFromItsOldServer() {
        start(channel("x"));
        b.reconfigure(Bench.policy(channel("x").baseUrl("http://127.0.0.1:2/v1").build()));
        fleet.run(1);

        a.web().submit().fail(Failure.Kind.OUT_OF_QUOTA);
        restoreCap(a, 9);
        fleet.run(1);

        assertThat(state(c)).isEqualTo(ChannelStatus.State.PARKED);
        assertThat(state(b)).isEqualTo(ChannelStatus.State.ACTIVE);
        assertThat(b.channel("x").concurrencyLimit()).isNegative();
    }

    @ParameterizedTest
    @CsvSource({"40, 8", "8, 40"})
    void aRestartedReplicaTakesTheFleetsCapAndNotTheOneThatItSaved(int current, int saved) {
        start(channel("x"));
        restoreCap(a, current);
        fleet.run(1);

        Bench restarted = fleet.start();
        restoreCap(restarted, saved);
        fleet.run(1);

        assertThat(a.channel("x").concurrencyLimit()).isEqualTo(current);
        assertThat(restarted.channel("x").concurrencyLimit()).isEqualTo(current);
    }

    @Test
    void aSavedCapHoldsForAFleetThatHasLearnedNone() {
        start(channel("x"));

        restoreCap(fleet.start(), 8);
        fleet.run(1);

        assertThat(a.channel("x").concurrencyLimit()).isEqualTo(8);
    }

    @Test
    void aDrainIsDoneOnlyWhenNoReplicaHasACallLeft() {
        start(channel("x"));
        Bench.Caller running = b.web().submit();
        a.setDrained("x", true);
        assertThat(state(a)).isEqualTo(ChannelStatus.State.DRAINING);
        fleet.run(1);
        assertThat(state(c)).isEqualTo(ChannelStatus.State.DRAINING);
        running.complete();
        fleet.run(0.4);
        assertThat(state(a)).isEqualTo(ChannelStatus.State.DRAINED);
    }

    @Test
    void aDrainOutlastsTheStoreAndEveryReplicaThatKnewOfIt() {
        start(channel("x"));
        a.setDrained("x", true);
        fleet.run(1);
        fleet.emptyStore();
        fleet.run(1);
        List.of(a, b, c).forEach(fleet::kill);
        fleet.run(60);

        Bench late = fleet.start();
        Bench.Caller first = late.web().submit();
        fleet.run(0.2);
        assertThat(first.refusal().reason()).isEqualTo(RefusalReason.NO_CHANNEL);
    }

    @Test
    void aDrainMadeWhileCutOffWinsOverWhatTheOthersDidMeanwhile() {
        start(channel("x"));
        fleet.cutOff.add(a);
        for (boolean drained : List.of(true, false)) {
            b.setDrained("x", drained);
            fleet.run(1);
        }
        a.setDrained("x", true);
        fleet.cutOff.clear();
        fleet.run(1);
        assertThat(state(c)).isEqualTo(ChannelStatus.State.DRAINED);
    }

    @Test
    void aClientsBurstOverAllReplicasGetsItsQuotaOnce() {
        List<Bench.Caller> calls = onEach(startWithClient(new Limits(60, 0, 0)), 60);
        fleet.run(3);
        assertThat(granted(calls)).isBetween(55L, 62L);
        assertThat(calls.stream().filter(call -> !call.isGranted()))
                .allMatch(call -> call.refusal().reason() == RefusalReason.CLIENT_QUOTA);
    }

    @Test
    void aClientsBurstOnOneReplicaGetsAllOfItsQuota() {
        ClientConfig team = startWithClient(new Limits(60, 0, 0));
        List<Bench.Caller> calls = a.from(team).submit(60);
        fleet.run(0.4);
        assertThat(b.from(team).submit().refusal().reason()).isEqualTo(RefusalReason.CLIENT_QUOTA);
        fleet.run(3);
        assertThat(granted(calls)).isEqualTo(60);
    }

    @Test
    void aClientsConcurrencyCountsItsCallsOnEveryReplicaButNotThoseThatHaveEnded() {
        ClientConfig team = startWithClient(new Limits(0, 0, 2));
        a.from(team).submit(2);
        fleet.run(2);
        Bench.Caller third = b.from(team).submit();
        fleet.run(1);
        assertThat(third.refusal().reason()).isEqualTo(RefusalReason.CLIENT_QUOTA);

        a.running.get(0).complete();
        Bench.Caller next = b.from(team).submit();
        fleet.run(1);
        assertThat(next.isGranted()).isTrue();
    }

    @Test
    void withoutTheStoreAClientGetsAThirdOfItsQuotaOnEachOfThree() {
        ClientConfig team = startWithClient(new Limits(60, 0, 0));
        fleet.cutOff.addAll(List.of(a, b, c));
        fleet.run(1);
        List<Bench.Caller> calls = onEach(team, 60);
        fleet.run(3);
        assertThat(granted(calls)).isEqualTo(60);
    }

    @Test
    void aRetryOnOneReplicaComesOutOfEveryonesBudget() {
        start(channel("x"));
        double before = b.status().retriesAvailable();
        a.web().submit().fail(Failure.Kind.SERVER_ERROR);
        fleet.run(0.4);
        assertThat(b.status().retriesAvailable())
                .isLessThan(before)
                .isEqualTo(a.status().retriesAvailable());
    }

    @Test
    void aQuietReplicaKnowsWhatHeadersToldItsPeer() {
        start(channel("x"));
        a.web().submit().complete(Bench.tokens(600_000, 1000));
        fleet.run(0.4);
        assertThat(b.budget("x", "tokens").limit()).isEqualTo(600_000);
        assertThat(b.budget("x", "tokens").remaining()).isLessThan(10_000);
    }

    @Test
    void aPeerThatStillHasAHigherQuotaPutsAClientAtMostAMinuteInDebt() {
        ClientConfig team = startWithClient(new Limits(6000, 0, 0));
        Policy lowered = teamPolicy(new Limits(60, 0, 0));
        b.reconfigure(lowered);
        for (int round = 0; round < 50; round++) {
            a.from(team).submit(20);
            fleet.run(0.2);
            List.copyOf(a.running).forEach(Bench.Caller::complete);
        }
        fleet.run(62);

        assertThat(b.from(team).submit().isGranted()).isTrue();
    }

    @Test
    void aReplicaThatJoinsCopiesAtMostAMinuteOfAClientsDebt() {
        ClientConfig team = startWithClient(new Limits(0, 600_000, 0));
        a.from(team).submit().finish(new Outcome.Completed(Usage.reported(100, 900_000)));
        Bench late = fleet.start(teamPolicy(new Limits(0, 6000, 0)), 0);
        fleet.run(70);

        assertThat(late.from(team).cap(10).submit().isGranted()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"60, 0, 15", "0, 60000, 15", "60, 0, 40"})
    void aReplicaThatJoinsKnowsWhatAClientSpentBeforeItWentQuiet(long rpm, long tpm, int quietSeconds) {
        ClientConfig team = startWithClient(new Limits(rpm, tpm, 0));
        a.from(team).prompt(990).cap(10).submit(60);
        fleet.run(1);
        List.copyOf(a.running).forEach(call -> call.finish(new Outcome.Completed(Usage.reported(990, 10))));
        fleet.run(1);
        fleet.stop(a);
        fleet.run(quietSeconds);

        Bench late = fleet.start();
        fleet.run(1);
        List<Bench.Caller> calls = late.from(team).prompt(990).cap(10).submit(60);
        fleet.run(3);

        assertThat(granted(calls)).isBetween((long) quietSeconds, quietSeconds + 4L);
    }

    @Test
    void aClientLeavesTheReportsOnceItsQuotaIsWhole() {
        ClientConfig team = startWithClient(new Limits(60, 0, 0));
        a.from(team).submit(60);
        fleet.run(62);

        assertThat(fleet.member(b).report(b.now).clients()).isEmpty();
    }

    @Test
    void aRefundOfDebtThatWasWrittenOffMintsNoQuota() {
        ClientConfig team = startWithClient(new Limits(0, 6000, 0));
        Bench.Caller large = a.from(team).cap(60_000).submit();
        fleet.run(1);
        large.finish(new Outcome.Completed(Usage.reported(100, 5900)));
        fleet.run(1);

        assertThat(b.from(team).prompt(3000).cap(10).submit().refusal().reason())
                .isEqualTo(RefusalReason.CLIENT_QUOTA);
    }
}
