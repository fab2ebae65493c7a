package io.headgate.core.budget;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Profiles;
import java.util.List;
import org.junit.jupiter.api.Test;

class PeerUseTest {
    private static final long ROUND_NANOS = Seconds.toNanos(0.2);

    /** Has learned ten calls a second, which doubles in 30 s and is outgrown in 75 s. */
    private static Pool pool() {
        Pool pool = new Pool("model", Profiles.named("openai").orElseThrow().charge());
        List<LearnedState.Inferred> rates = List.of(new LearnedState.Inferred(Meter.REQUESTS, 10));
        pool.restore(new LearnedState.Pool("model", 0, List.of(), List.of(), rates), 0, 0);
        return pool;
    }

    private static int callsInAMinute(boolean withIdlePeer) {
        Pool busy = pool();
        Budget rate = busy.budgets().getFirst();
        PeerUse idle = new PeerUse(pool());
        int calls = 0;
        for (long now = 0; now < Seconds.toNanos(60); now += ROUND_NANOS) {
            double[] used = new double[Tally.TERMS];
            while (used[Tally.CALLS] < 100 && rate.readyAt(Estimate.REQUEST_ONLY, 0, now) <= now) {
                busy.send(Estimate.REQUEST_ONLY, false, 0, now);
                used[Tally.CALLS]++;
                calls++;
            }
            if (withIdlePeer) {
                idle.absorb(used, now);
                new PeerUse(busy).lowerTo(idle.localLevels(now), 0, now);
            }
        }
        return calls;
    }

    @Test
    void anIdleReplicaDoesNotHoldItsPeerToTheRateThatWasFirstLearned() {
        assertThat(callsInAMinute(true)).isEqualTo(callsInAMinute(false));
    }

    @Test
    void anIdleReplicaGivesUpARateThatItsPeersHaveOutgrown() {
        Pool idle = pool();

        new PeerUse(idle).absorb(new double[Tally.TERMS], Seconds.toNanos(80));

        assertThat(idle.budgets()).isEmpty();
    }
}
