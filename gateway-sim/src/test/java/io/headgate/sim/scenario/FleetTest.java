package io.headgate.sim.scenario;

import static io.headgate.sim.scenario.Target.atMost;
import static io.headgate.sim.scenario.Target.onTime;
import static io.headgate.sim.scenario.Target.quotaUsed;
import static io.headgate.sim.scenario.Target.served;
import static io.headgate.sim.scenario.Target.throttled;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.config.Limits;
import io.headgate.sim.engine.GatewayNode;
import io.headgate.sim.engine.Report;
import io.headgate.sim.provider.HeaderStyle;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.Quota;
import io.headgate.sim.provider.Work;
import io.headgate.sim.scenario.SimFleet.Balancer;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fleets under the flood of {@link Scenarios}, on skewed clocks. {@code -Dseeds=N} and {@code -Dseed=N} work as they do
 * for {@link ScenarioTest}.
 */
class FleetTest {
    private static final int SEEDS = Integer.getInteger("seeds", 2);
    private static final long FIRST_SEED = Long.getLong("seed", 1);
    private static final long[] CHANNEL_TPM = {1_200_000, 600_000};
    private static final double QUOTA_TPM = 1_800_000;
    private static final long AMPLE_RPM = 10_000;
    private static final int SLOTS = 10;
    private static final Target[] WITH_HEADERS = {throttled(0.01), quotaUsed(0.95), onTime(0.99)};
    private static final Target[] WITH_TYPED_LIMITS = {throttled(0.02), quotaUsed(0.90), onTime(0.95)};

    private static Scenario flood(int seconds) {
        return new Scenario("flood", Duration.ofSeconds(seconds), false)
                .traffic(
                        new Flow("web", "interactive", Sizes.CONVERSATION).tokensPerMinute(QUOTA_TPM / 2),
                        new Flow("jobs", "batch", Sizes.CODE).tokensPerMinute(QUOTA_TPM * 2));
    }

    private static Scenario flood(int seconds, boolean typedIn, UnaryOperator<ProviderSpec> twist) {
        Scenario scenario = flood(seconds);
        for (long tpm : CHANNEL_TPM) {
            scenario.channel(
                    "openai",
                    typedIn ? new Limits(AMPLE_RPM, tpm, Limits.UNSET) : Limits.NONE,
                    twist.apply(ProviderSpec.openAi(AMPLE_RPM, tpm).startingLevel(0.02)));
        }
        return scenario;
    }

    private static Scenario withHeaders(int seconds) {
        return flood(seconds, false, spec -> spec);
    }

    private static Scenario typedIn(int seconds) {
        return flood(seconds, true, spec -> spec.headers(HeaderStyle.NONE));
    }

    /** The provider takes whatever it is sent, so only the fleet itself keeps to the limit. */
    private static Scenario unenforced(int seconds) {
        return new Scenario("unenforced", Duration.ofSeconds(seconds), false)
                .channel("openai", new Limits(600, Limits.UNSET, Limits.UNSET), ProviderSpec.of())
                .traffic(new Flow("jobs", "batch", Sizes.fixed(100, 10)).callsPerSecond(60));
    }

    /** Calls a second, as a multiple of {@link #unenforced}'s limit. */
    private static double load(Report report, int from, int to) {
        return between(report, from, to).attempts().size() / (10.0 * (to - from));
    }

    private static Report between(Report report, int from, int to) {
        return report.between(Duration.ofSeconds(from), Duration.ofSeconds(to));
    }

    private static List<Report> run(Scenario scenario, int replicas, Balancer balancer, Consumer<SimFleet> events) {
        return LongStream.range(FIRST_SEED, FIRST_SEED + (replicas < 50 ? SEEDS : Math.max(1, SEEDS / 4)))
                .mapToObj(seed -> scenario.run(seed, (world, policy) -> {
                    SimFleet fleet = new SimFleet(world, policy, replicas, balancer);
                    events.accept(fleet);
                    return fleet;
                }))
                .toList();
    }

    private static void assertMeets(List<Report> reports, Target... targets) {
        List<String> misses = new ArrayList<>();
        for (int run = 0; run < reports.size(); run++) {
            for (Target target : targets) {
                double value = target.figure().applyAsDouble(reports.get(run));
                if (!target.isMetBy(value)) {
                    misses.add("seed " + (FIRST_SEED + run) + ": " + target + ", but was " + value);
                }
            }
        }
        assertThat(misses).isEmpty();
    }

    private static Target[] after(int second, int end, Target... targets) {
        return Arrays.stream(targets)
                .map(target -> target.between(Duration.ofSeconds(second), Duration.ofSeconds(end)))
                .toArray(Target[]::new);
    }

    @Test
    void threeReplicasMeetTheirTargetsFromAColdStart() {
        assertMeets(run(withHeaders(40), 3, Balancer.BY_CLASS, fleet -> {}), WITH_HEADERS);
        assertMeets(run(typedIn(40), 3, Balancer.BY_CLASS, fleet -> {}), WITH_TYPED_LIMITS);
    }

    /** Each replica's first call goes blind, and in a large fleet a burst is heard of later. */
    @ParameterizedTest(name = "{0} replicas")
    @ValueSource(ints = {2, 10, 50})
    void fleetsOfOtherSizesComeCloseOnceTheyHaveStarted(int replicas) {
        Target[] withHeaders = {throttled(0.01), quotaUsed(0.95), onTime(replicas <= 10 ? 0.99 : 0.95)};
        assertMeets(run(withHeaders(40), replicas, Balancer.BY_CLASS, fleet -> {}), after(10, 40, withHeaders));
        assertMeets(run(typedIn(40), replicas, Balancer.RANDOM, fleet -> {}), after(10, 40, WITH_TYPED_LIMITS));
    }

    @Test
    void aRateIsLearnedFromAllReplicas429s() {
        Scenario unknown = flood(60, false, spec -> spec.headers(HeaderStyle.NONE));
        assertMeets(run(unknown, 3, Balancer.BY_CLASS, fleet -> {}), throttled(0.05), quotaUsed(0.85), onTime(0.95));
    }

    @Test
    void aHiddenCapOnConcurrencyIsLearnedFromAllReplicas429s() {
        Scenario capped = slotFlood(60, 40, Limits.NONE);
        assertMeets(run(capped, 3, Balancer.BY_CLASS, fleet -> {}), throttled(0.05), quotaUsed(0.85), onTime(0.95));
    }

    /** A second is only five rounds, so a fleet uses less of each than one gateway does. */
    @Test
    void replicasTakeUpMostOfALimitThatIsEnforcedSecondBySecond() {
        Scenario sliced = flood(40);
        for (long tpm : CHANNEL_TPM) {
            Quota tokens = Quota.tokensPerMinute(tpm);
            sliced.channel(
                    "openai",
                    Limits.NONE,
                    ProviderSpec.of(tokens, tokens.perSecondSlice(Quota.Refill.CONTINUOUS))
                            .startingLevel(0.02));
        }

        assertMeets(run(sliced, 3, Balancer.BY_CLASS, fleet -> {}), throttled(0.02), quotaUsed(0.75));
    }

    @Test
    void oneBusyReplicaOfTenGetsTheWholeLimit() {
        assertMeets(run(typedIn(40), 10, Balancer.FIRST, fleet -> {}), WITH_TYPED_LIMITS);
    }

    private static Scenario slotFlood(int seconds, int slots, Limits typedIn) {
        ToLongFunction<Work> millis = work -> Latency.TYPICAL.nanosFor(work.outputTokens()) / 1_000_000;
        double quota = slots * 60_000.0;
        return new Scenario("slots", Duration.ofSeconds(seconds), true)
                .channel("openai", typedIn, ProviderSpec.of().concurrencyCap(slots))
                .traffic(
                        new Flow("web", "interactive", Sizes.CONVERSATION).costPerMinute(quota / 2, millis),
                        new Flow("jobs", "batch", Sizes.CONVERSATION).costPerMinute(quota * 2, millis));
    }

    @ParameterizedTest(name = "{0} replicas")
    @ValueSource(ints = {2, 3, 12, 50})
    void theProviderNeverSeesMoreThanTheConcurrencyLimit(int replicas) {
        Scenario scenario = slotFlood(30, SLOTS, new Limits(Limits.UNSET, Limits.UNSET, SLOTS));
        Consumer<SimFleet> churn = fleet -> fleet.at(8, SimFleet::add)
                .at(12, same -> same.store.jumpClock(Duration.ofHours(1)))
                .at(16, same -> same.store.empty())
                .at(20, same -> same.store.jumpClock(Duration.ofHours(-2)));
        // With far more replicas than slots, a slot changes hands after every call, and is idle meanwhile.
        double leastUse = replicas < 2 * SLOTS ? 0.6 : 0.4;
        assertMeets(run(scenario, replicas, Balancer.RANDOM, churn), throttled(0), quotaUsed(leastUse));
    }

    @Test
    void aFleetWithoutItsStoreKeepsToTheLimitAndRejoins() {
        Consumer<SimFleet> outage = fleet -> fleet.at(30, same -> same.linkAll(false))
                .at(60, same -> same.store.empty())
                .at(60, same -> same.linkAll(true))
                .at(
                        63,
                        same -> assertThat(same.live())
                                .allMatch(replica -> replica.member().status().connected()
                                        && replica.member().size() == 4));
        for (Report report : run(unenforced(90), 4, Balancer.RANDOM, outage)) {
            assertThat(load(report, 30, 60)).isBetween(0.9, 1.1);
            assertThat(load(report, 60, 90)).isBetween(0.9, 1.1);
        }
    }

    @Test
    void anOutageOfTheStoreFailsNoInteractiveCall() {
        Consumer<SimFleet> outage =
                fleet -> fleet.at(15, same -> same.linkAll(false)).at(45, same -> same.linkAll(true));
        Target noneFail = atMost(
                0, "failed", report -> 1 - report.calls().ofClass("interactive").servedShare());
        assertMeets(run(withHeaders(60), 3, Balancer.BY_CLASS, outage), noneFail, throttled(0.05), quotaUsed(0.9));
        assertMeets(run(typedIn(60), 3, Balancer.RANDOM, outage), noneFail, throttled(0.05), quotaUsed(0.85));
    }

    @ParameterizedTest(name = "{0} of 4")
    @ValueSource(ints = {1, 2})
    void aPartitionOvershootsByTheShareOfThoseCutOff(int cutOff) {
        Consumer<SimFleet> partition =
                fleet -> fleet.at(30, same -> same.live().subList(0, cutOff).forEach(replica -> replica.link(false)))
                        .at(70, same -> same.linkAll(true));
        for (Report report : run(unenforced(100), 4, Balancer.RANDOM, partition)) {
            assertThat(load(report, 30, 70)).isBetween(1.0, 1.05 + cutOff / 4.0);
            assertThat(load(report, 75, 100)).isBetween(0.9, 1.1);
        }
    }

    @Test
    void theOthersTakeOverFromAKilledReplicaAndItsSuccessorMintsNothing() {
        Consumer<SimFleet> restart =
                fleet -> fleet.at(30, same -> same.replica(0).kill()).at(50, SimFleet::add);
        for (Report report : run(unenforced(70), 3, Balancer.RANDOM, restart)) {
            assertThat(load(report, 30, 50)).isBetween(0.9, 1.1);
            assertThat(load(report, 50, 70)).isBetween(0.9, 1.1);
        }
    }

    /** The control: without it, the bounds above might hold of replicas that share nothing. */
    @Test
    void replicasThatDoNotShareEachSpendTheWholeLimit() {
        Report report = unenforced(90).run(FIRST_SEED, (world, policy) -> {
            List<GatewayNode> nodes = Stream.generate(() -> new GatewayNode(world, policy))
                    .limit(3)
                    .toList();
            RandomGenerator random = world.newRandom();
            return (call, reply) -> nodes.get(random.nextInt(3)).call(call, reply);
        });
        assertThat(load(report, 70, 90)).isGreaterThan(2.8);
    }

    @Test
    void withPlentyOfQuotaNoCallWaitsForAShare() {
        Scenario plenty = new Scenario("plenty", Duration.ofSeconds(30), true)
                .channel("openai", Limits.NONE, ProviderSpec.openAi(30_000, 150_000_000))
                .traffic(
                        new Flow("jobs", "batch", Sizes.CODE).callsPerSecond(30).spikesEvery(Duration.ofSeconds(10)));
        Target neverWaits = atMost(0, "longest wait", report -> report.calls().addedSeconds(1));
        assertMeets(run(plenty, 5, Balancer.RANDOM, fleet -> {}), after(10, 30, served(1), neverWaits));
    }
}
