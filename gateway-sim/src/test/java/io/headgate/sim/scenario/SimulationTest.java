package io.headgate.sim.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.core.config.Limits;
import io.headgate.sim.engine.Front;
import io.headgate.sim.engine.Report;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.Reply;
import io.headgate.sim.traffic.Sizes;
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

    @ParameterizedTest
    @ValueSource(strings = {"attempts_spent", "retry_budget_spent"})
    void aClientDoesNotRetryWhatTheGatewayHasGivenUpOn(String reason) {
        Report report = new Scenario("failing", Duration.ofSeconds(40), false)
                .channel("openai", Limits.NONE, ProviderSpec.of().failing(0.4))
                .traffic(new Flow("web", "interactive", Sizes.CONVERSATION).callsPerSecond(5))
                .run(1);

        assertThat(report.calls().all())
                .filteredOn(call -> call.lastReply() instanceof Reply.Failed failed
                        && failed.reason().equals(reason))
                .anyMatch(call -> call.tries() == 1);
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
