package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.granted;
import static io.headgate.core.admission.Bench.policy;
import static io.headgate.core.admission.Bench.tokens;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.call.Placement;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.provider.Api;
import io.headgate.core.provider.Failure;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChannelPickerTest {
    private static Map<String, Long> spread(int calls, Supplier<Caller> submit) {
        return Stream.generate(submit)
                .limit(calls)
                .collect(Collectors.groupingBy(call -> call.complete().channel(), Collectors.counting()));
    }

    @Test
    void weightsDivideTraffic() {
        Bench bench = new Bench(channel("a").weight(3).build(), channel("b").build()).warm();

        assertThat(spread(2000, bench.web()::submit).get("a")).isBetween(1440L, 1560L);
    }

    @Test
    void headroomDecidesOnceBudgetsRunLow() {
        Bench bench = new Bench(channel("low").build(), channel("high").build());
        bench.web().placed(new Placement.OnChannel("low")).submit().complete(tokens(1_000_000, 100_000));
        bench.web().placed(new Placement.OnChannel("high")).submit().complete(tokens(1_000_000, 400_000));

        assertThat(spread(100, bench.web()::submit)).containsOnlyKeys("high");
    }

    @Test
    void aLowerPriorityGetsOnlyTheOverflow() {
        Bench bench = new Bench(
                channel("a").concurrency(50).build(), channel("b").priority(2).build());

        List<Caller> calls = bench.web().submit(60);
        bench.advance(1);

        assertThat(calls.subList(0, 50)).allMatch(call -> call.channel().equals("a"));
        assertThat(calls.subList(50, 60)).allMatch(call -> call.channel().equals("b"));
    }

    @Test
    void aPreferredChannelThatKeepsFailingIsUsedLastUntilItRecovers() {
        Bench bench = new Bench(channel("a").build(), channel("b").priority(2).build()).warm();
        for (int i = 0; i < 2; i++) {
            bench.web().submit().fail(Failure.Kind.SERVER_ERROR).complete();
        }
        assertThat(spread(20, bench.web()::submit)).containsOnlyKeys("b");

        for (int second = 0; second < 10; second++) {
            bench.advance(1);
            bench.web().submit().complete();
        }

        assertThat(spread(20, bench.web()::submit)).containsOnlyKeys("a");
    }

    @Test
    void aConversationStaysOnOneChannelWhileItHasRoom() {
        Bench bench = new Bench(
                        channel("a").concurrency(2).build(),
                        channel("b").concurrency(2).build())
                .warm();
        Set<String> homes = new HashSet<>();

        for (long key = 0; key < 20; key++) {
            Map<String, Long> turns = spread(10, bench.web().placed(new Placement.Near(key))::submit);
            assertThat(turns).hasSize(1);
            homes.addAll(turns.keySet());
        }

        assertThat(homes).containsExactlyInAnyOrder("a", "b");
        assertThat(granted(bench.web().placed(new Placement.Near(1)).submit(4))).isEqualTo(4);
    }

    @Test
    void aPinnedCallWaitsForItsAccountOrFailsClearly() {
        Bench bench = new Bench(channel("a").build(), channel("b").build()).warm();
        Bench.Request pinned = bench.web().placed(new Placement.OnAccount("a"));

        assertThat(pinned.submit().throttle(3).await().complete().channel()).isEqualTo("a");
        bench.reconfigure(policy(channel("b").build()));
        assertThat(pinned.submit().refusal().reason()).isEqualTo(RefusalReason.ACCOUNT_GONE);
    }

    @Test
    void aCallGoesOnlyWhereItsModelAndApiAreServed() {
        Bench bench = new Bench(
                channel("a").models("gpt*").build(),
                channel("b").provider("anthropic").models("claude*").build());

        assertThat(bench.web().model("claude-x").api(Api.MESSAGES).submit().channel())
                .isEqualTo("b");
        assertThat(bench.web()
                        .model("gpt-x")
                        .api(Api.MESSAGES)
                        .submit()
                        .refusal()
                        .reason())
                .isEqualTo(RefusalReason.UNKNOWN_MODEL);
        assertThat(bench.web().model("llama").submit().refusal().reason()).isEqualTo(RefusalReason.UNKNOWN_MODEL);
    }
}
