package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.granted;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool's first report has none before it to compare with, and a replica's last has none after it. */
class FirstAndLastReportsTest {
    private static final ClientConfig TEAM = new ClientConfig(
            "team", List.of(), "interactive", 1, ModelMap.ALL, new Limits(0, 60_000, 0), Limits.UNSET, null);
    private static final double LONG_ENOUGH_TO_LEAVE_THE_REPORTS = 130;

    private FleetBench fleet;
    private Bench a;
    private Bench b;

    private void start(TestChannel channel) {
        fleet = new FleetBench(Policy.of(List.of(channel.build()), List.of(Bench.WEB, TEAM)));
        a = fleet.start();
        b = fleet.start();
        fleet.run(1);
    }

    @Test
    void useInALastReportIsChargedToTheAccountOnce() {
        start(channel("x").tpm(60_000));
        a.web().prompt(20_000).cap(10).submit().complete();

        fleet.stop(a);
        fleet.run(2);

        assertThat(b.budget("x", "tokens").remaining()).isBetween(41_000L, 43_000L);
    }

    @Test
    void useInALastReportIsChargedToTheClientOnce() {
        start(channel("x"));
        a.from(TEAM).prompt(20_000).cap(10).submit().complete();

        fleet.stop(a);
        fleet.run(2);

        assertThat(b.from(TEAM).prompt(43_000).cap(10).submit().isGranted()).isFalse();
        assertThat(b.from(TEAM).prompt(41_000).cap(10).submit().isGranted()).isTrue();
    }

    @Test
    void aPauseInALastReportHoldsThePeers() {
        start(channel("x"));
        a.web().submit().throttle(30);

        fleet.stop(a);
        fleet.run(1);

        assertThat(b.web().submit().isGranted()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUnexplained429InAPoolsFirstReportSlowsThePeers(boolean peerHasUsedIt) {
        start(channel("x"));
        if (peerHasUsedIt) {
            passColdStart(b);
        }
        a.web().submit().throttle(0.001).cancel();
        // The pause is over before a report can tell of it.
        a.advance(0.01);
        fleet.run(0.2);
        List<Bench.Caller> burst = b.web().submit(500);

        // A mere cold start would have let them all go by now.
        b.advance(0.9);

        assertThat(granted(burst)).isBetween(1L, 250L);
    }

    @Test
    void aPoolThatReturnsToTheReportsDoesNotRepeatAnOld429() {
        start(channel("x"));
        passColdStart(a);
        a.web().submit().throttle(0.001).cancel();
        fleet.run(LONG_ENOUGH_TO_LEAVE_THE_REPORTS);
        passColdStart(b);

        a.web().submit().complete();
        fleet.run(0.2);

        assertThat(granted(b.web().submit(100))).isEqualTo(100);
    }

    private void passColdStart(Bench replica) {
        replica.web().submit().complete();
        fleet.run(10);
    }
}
