package io.headgate.core.budget;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.call.Usage;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Profiles;
import io.headgate.core.provider.Reading;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SliceTest {
    /** A tenth of what a second allows. */
    private static final Estimate CALL = new Estimate(Tally.atSend(1000, 0, 0, 0), 0, 0, 0, true);

    private final Pool pool =
            new Pool("model", Profiles.named("openai").orElseThrow().charge());

    private void report(String... budgets) {
        Debit debit = pool.send(CALL, false, 0, 0);
        List<Reading> readings = Stream.of(budgets)
                .map(name ->
                        new Reading(name, Meter.TOKENS, 600_000, 599_000, Seconds.toNanos(0.1), Reading.UNKNOWN, 0, 0))
                .toList();
        pool.observe(debit, readings, 0);
        pool.settle(debit, Usage.NONE, 0);
    }

    /** Ten calls at once fill the second, and the next is refused. */
    private void overflowAt(double seconds, long retryAfterNanos) {
        long now = Seconds.toNanos(seconds);
        for (int call = 0; call < 10; call++) {
            pool.send(CALL, false, 0, now);
        }
        Debit refused = pool.send(CALL, false, 0, now);
        pool.retract(refused, now);
        Failure failure = new Failure(Failure.Kind.RATE_LIMITED, retryAfterNanos, null);
        pool.inferLimit(new Throttle(refused, failure, false, true), List.of(), now);
    }

    private Budget slice() {
        return pool.budgets().stream()
                .filter(Slice.class::isInstance)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void oneRefusalCountsOnceHoweverManyHeadersLimitTokens() {
        report("tokens", "project-tokens");

        overflowAt(5, Seconds.toNanos(0.3));
        assertThat(slice().isPerishable()).as("packed after one 429").isFalse();

        overflowAt(8, Seconds.toNanos(0.3));
        assertThat(slice().isPerishable()).as("packed after two").isTrue();
    }

    @Test
    void refusalsThatPlaceTheTurnAnywhereInASecondDoNotStopAllCalls() {
        report("tokens");
        overflowAt(5, Reading.UNKNOWN);
        overflowAt(8, Reading.UNKNOWN);

        long readyAt = slice().readyAt(CALL, 0, Seconds.toNanos(20));

        assertThat(slice().readyAt(CALL, 0, readyAt)).isEqualTo(readyAt);
    }
}
