package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.JOBS;
import static io.headgate.core.admission.Bench.WEB;
import static io.headgate.core.admission.Bench.tokens;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.budget.Seconds;
import io.headgate.core.call.CallSpec;
import io.headgate.core.call.Placement;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.core.config.QueueConfig;
import io.headgate.core.config.RetryConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PriorityCallQueueTest {
    private static final ChannelConfig ONE_SLOT = channel("a").concurrency(1).build();

    private static Bench bench(List<ClassConfig> classes, QueueConfig bounds, ClientConfig... more) {
        List<ClientConfig> clients =
                Stream.concat(Stream.of(WEB, JOBS), Stream.of(more)).toList();
        return new Bench(new Policy(List.of(ONE_SLOT), Map.of(), classes, clients, bounds, RetryConfig.DEFAULT)).warm();
    }

    private static ClientConfig tenant(String name, double weight) {
        return new ClientConfig(name, List.of(), "batch", weight, ModelMap.ALL, Limits.NONE, Limits.UNSET, null);
    }

    /** Ends {@code calls} calls in turn, and adds up their prompts by client. */
    private static Map<String, Long> serve(Bench bench, int calls) {
        Map<String, Long> tokens = new HashMap<>();
        for (int i = 0; i < calls; i++) {
            CallSpec spec = bench.running.get(0).complete().call.spec();
            tokens.merge(spec.client(), spec.size().promptTokens(), Long::sum);
        }
        return tokens;
    }

    @Test
    void interactiveGoesAheadOfBatchOnAnotherModel() {
        Bench bench = new Bench(ONE_SLOT).warm().warm("other");
        Caller running = bench.jobs().submit();
        Caller batch = bench.jobs().submit();
        Caller interactive = bench.web().model("other").submit();

        running.complete();

        assertThat(interactive.isGranted()).isTrue();
        assertThat(batch.isWaiting()).isTrue();
    }

    @Test
    void clientsShareByTokensAndWeight() {
        ClientConfig large = tenant("large", 1);
        ClientConfig heavy = tenant("heavy", 2);
        Bench bench = bench(ClassConfig.DEFAULTS, QueueConfig.DEFAULT, large, heavy);
        bench.jobs().prompt(100).submit(1000);
        bench.from(large).prompt(2000).submit(100);
        bench.from(heavy).prompt(500).submit(400);

        Map<String, Long> tokens = serve(bench, 900);

        assertThat(tokens.get("large")).isCloseTo(tokens.get("jobs"), withinPercentage(5));
        assertThat(tokens.get("heavy")).isCloseTo(2 * tokens.get("jobs"), withinPercentage(5));
    }

    @Test
    void aLatecomerGetsItsShareButNoCreditForIdleTime() {
        ClientConfig late = tenant("late", 1);
        Bench bench = bench(ClassConfig.DEFAULTS, QueueConfig.DEFAULT, late);
        bench.jobs().submit(300);
        serve(bench, 100);
        bench.from(late).submit(100);

        assertThat(serve(bench, 100).get("late")).isBetween(4800L, 5200L);
    }

    @Test
    void aMinimumShareKeepsBatchMoving() {
        Bench bench = bench(
                List.of(ClassConfig.INTERACTIVE, new ClassConfig("batch", Duration.ofMinutes(4), 0.2)),
                QueueConfig.DEFAULT);
        bench.web().submit(200);
        bench.jobs().submit(200);

        assertThat(serve(bench, 200).get("jobs")).isBetween(3800L, 4200L);
    }

    @Test
    void smallCallsDoNotStarveALargeOne() {
        Bench bench = new Bench(channel("a").build()).warm(tokens(60_000, 0));
        Caller large = bench.jobs().prompt(20_000).submit();

        List<Caller> small = new ArrayList<>();
        while (large.isWaiting()) {
            small.add(bench.jobs().prompt(100).submit());
            bench.advance(0.1);
        }

        assertThat(large.grant().waitedNanos()).isLessThan(Seconds.toNanos(60));
        assertThat(small).noneMatch(call -> call.isGranted() && call.decidedNanos < large.decidedNanos);
    }

    @Test
    void callsBehindOneThatSavesUpUseTheOtherChannel() {
        Bench bench = new Bench(channel("big").build(), channel("little").build());
        bench.web().placed(new Placement.OnChannel("big")).submit().complete(tokens(600_000, 0));
        bench.web().placed(new Placement.OnChannel("little")).submit().complete(tokens(6000, 6000));

        Caller large = bench.web().prompt(30_000).submit();

        assertThat(bench.web().submit().channel()).isEqualTo("little");
        assertThat(large.await().channel()).isEqualTo("big");
    }

    @Test
    void aFullQueueShedsTheNewestCallOfTheHeaviestClientInTheLowestClass() {
        ClientConfig light = tenant("light", 1);
        Bench bench = bench(ClassConfig.DEFAULTS, new QueueConfig(4, 1 << 20), light);
        bench.web().submit();
        List<Caller> heavy = bench.jobs().submit(3);
        Caller spared = bench.from(light).submit();

        Caller interactive = bench.web().submit();

        assertThat(heavy.get(2).refusal().reason()).isEqualTo(RefusalReason.QUEUE_FULL);
        assertThat(List.of(heavy.get(0), heavy.get(1), spared, interactive)).allMatch(Caller::isWaiting);
        assertThat(bench.jobs().submit().refusal().reason()).isEqualTo(RefusalReason.QUEUE_FULL);
    }

    @Test
    void theQueueIsBoundedInBytes() {
        Bench bench = bench(ClassConfig.DEFAULTS, new QueueConfig(100, 10_000));
        bench.web().submit();
        Caller queued = bench.jobs().prompt(2000).submit();

        assertThat(bench.jobs().prompt(2000).submit().refusal().reason()).isEqualTo(RefusalReason.QUEUE_FULL);
        assertThat(bench.web().prompt(3000).submit().refusal().reason()).isEqualTo(RefusalReason.QUEUE_FULL);
        assertThat(queued.isWaiting()).isTrue();
        assertThat(bench.status().queues().get(1).bytes()).isEqualTo(8000);
    }

    @Test
    void aCancelledCallIsNeverSent() {
        Bench bench = new Bench(ONE_SLOT).warm();
        List<Caller> calls = bench.web().submit(2);

        assertThat(calls.get(0).cancel()).isFalse();
        assertThat(calls.get(1).cancel()).isTrue();
        calls.get(0).complete();

        assertThat(calls.get(1).decision).isNull();
        bench.assertIdle();
    }
}
