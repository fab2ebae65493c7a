package io.headgate.sim.scenario;

import static io.headgate.sim.scenario.Target.onTime;
import static io.headgate.sim.scenario.Target.quotaUsed;
import static io.headgate.sim.scenario.Target.throttled;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.config.Limits;
import io.headgate.core.provider.ChargeRule.Output;
import io.headgate.core.provider.Meter;
import io.headgate.sim.engine.Report;
import io.headgate.sim.provider.HeaderStyle;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.Quota;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.Sizes;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The flood in worlds that nothing was tuned to: each seed draws the channels, the network, the provider's speed, its
 * hints and when it samples its headers. {@code -Dseeds} and {@code -Dseed} work as in {@link ScenarioTest}.
 */
class RandomWorldsTest {
    private static final int SEEDS = Integer.getInteger("seeds", 8);
    private static final long FIRST_SEED = Long.getLong("seed", 1);

    enum Provider {
        AS_ITS_PROFILE(0.005, 0.95, 0.99),
        SHARED_WITH_ANOTHER_USER(0.005, 0.95, 0.99),
        CHARGES_THE_CAP(0.005, 0.95, 0.99),
        CHARGES_OUTPUT(0.005, 0.95, 0.99),
        SILENT_WITH_TYPED_LIMITS(0.02, 0.90, 0.95),
        FIXED_WINDOWS(0.02, 0.90, 0);

        private final double mostThrottled;
        private final double leastUsed;
        private final double leastOnTime;

        Provider(double mostThrottled, double leastUsed, double leastOnTime) {
            this.mostThrottled = mostThrottled;
            this.leastUsed = leastUsed;
            this.leastOnTime = leastOnTime;
        }

        ProviderSpec of(long tpm, int windowSeconds) {
            ProviderSpec plain = ProviderSpec.openAi(100_000, tpm);
            return switch (this) {
                case AS_ITS_PROFILE -> plain;
                case SHARED_WITH_ANOTHER_USER -> plain.otherUser(0.4);
                case CHARGES_THE_CAP -> plain.charging(Output.CAP);
                case CHARGES_OUTPUT -> plain.charging(Output.ACTUAL);
                case SILENT_WITH_TYPED_LIMITS -> plain.headers(HeaderStyle.NONE);
                case FIXED_WINDOWS ->
                    ProviderSpec.of(Quota.of(Meter.TOKENS, tpm * windowSeconds / 60, Duration.ofSeconds(windowSeconds))
                            .refilled(Quota.Refill.FIXED_WINDOW));
            };
        }

        long cost(Work work) {
            return switch (this) {
                case SHARED_WITH_ANOTHER_USER -> (long) (work.promptTokens() / 0.6);
                case CHARGES_THE_CAP -> work.promptTokens() + work.maxTokens();
                case CHARGES_OUTPUT -> work.promptTokens() + work.outputTokens();
                default -> work.promptTokens();
            };
        }

        List<Target> targets() {
            return leastOnTime == 0
                    ? List.of(throttled(mostThrottled), quotaUsed(leastUsed))
                    : List.of(throttled(mostThrottled), quotaUsed(leastUsed), onTime(leastOnTime));
        }
    }

    @ParameterizedTest
    @EnumSource
    void theFloodMeetsItsTargets(Provider provider) {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            Report report = flood(provider, new SplittableRandom(seed).split()).run(seed);
            for (Target target : provider.targets()) {
                assertThat(target.figure().applyAsDouble(report))
                        .as("seed %d", seed)
                        .matches(target::isMetBy, target.toString());
            }
        }
    }

    private static Scenario flood(Provider provider, RandomGenerator random) {
        Scenario scenario = new Scenario(provider.name(), Duration.ofSeconds(40), random.nextBoolean())
                .roundTrip(Duration.ofMillis(random.nextLong(1, 61)));
        Latency latency =
                new Latency(Duration.ofMillis(random.nextLong(50, 501)), Duration.ofMillis(random.nextLong(2, 16)));
        int hints = random.nextInt(3);
        boolean sampledLate = random.nextInt(4) == 0;
        int windowSeconds = 5 << random.nextInt(3);
        int channels = random.nextInt(1, 4);
        long quota = 0;
        for (int channel = 0; channel < channels; channel++) {
            long tpm = random.nextLong(12, 40) * 120_000 / channels;
            quota += tpm;
            ProviderSpec spec = provider.of(tpm, windowSeconds).latency(latency).startingLevel(0.02);
            spec = hints == 0 ? spec : hints == 1 ? spec.hintsInWholeSeconds() : spec.withoutHints();
            scenario.channel(
                    "openai",
                    provider == Provider.SILENT_WITH_TYPED_LIMITS
                            ? new Limits(100_000, tpm, Limits.UNSET)
                            : Limits.NONE,
                    sampledLate ? spec.headersSampledLate() : spec);
        }
        boolean largerBatch = random.nextBoolean();
        return scenario.traffic(
                new Flow("web", "interactive", largerBatch ? Sizes.CONVERSATION : Sizes.CODE)
                        .maxTokens(256, 1024)
                        .costPerMinute(quota / 2.0, provider::cost),
                new Flow("jobs", "batch", largerBatch ? Sizes.CODE : Sizes.CONVERSATION)
                        .maxTokens(256, 1024)
                        .costPerMinute(quota * 2.0, provider::cost));
    }
}
