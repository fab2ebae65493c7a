package io.headgate.sim.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.sim.engine.Front;
import io.headgate.sim.engine.Report;
import io.headgate.sim.traffic.Reply;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
    private final Scenario flood = Scenarios.of(Duration.ofSeconds(40), false).get(0);

    @ParameterizedTest
    @ValueSource(ints = {4, 16, 32, 64, 256})
    void aPlainSemaphoreOfAnySizeMissesTheTargets(int permits) {
        Report report = flood.run(1, (world, policy) -> new PlainSemaphore(world, policy, permits));

        assertThat(flood.targets())
                .filteredOn(target -> !target.isMetBy(target.figure().applyAsDouble(report)))
                .hasSizeGreaterThanOrEqualTo(2);
    }

    @Test
    void oneSeedGivesOneRun() {
        assertThat(flood.run(7).equals(flood.run(7))).isTrue();
        assertThat(flood.run(7).equals(flood.run(8))).isFalse();
    }

    @Test
    void aLostCallFailsTheRunAndNamesTheSeed() {
        assertThatThrownBy(() -> flood.run(42, (world, policy) -> (call, reply) -> () -> {}))
                .hasMessageContaining("seed 42")
                .hasMessageContaining("never got an answer");
    }

    @Test
    void aSecondAnswerFailsTheRun() {
        Front answersTwice = (call, reply) -> {
            reply.accept(new Reply.Served(0, false));
            reply.accept(new Reply.Served(0, false));
            return () -> {};
        };

        assertThatThrownBy(() -> flood.run(1, (world, policy) -> answersTwice)).hasMessageContaining("a second answer");
    }
}
