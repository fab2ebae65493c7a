package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.JOBS;
import static io.headgate.core.admission.Bench.MODEL;
import static io.headgate.core.admission.Bench.WEB;
import static io.headgate.core.admission.Bench.requests;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.budget.Seconds;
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
import io.headgate.core.config.RouteConfig;
import io.headgate.core.provider.Failure;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShedPolicyTest {
    private static Bench degrading(ChannelConfig channel, ClientConfig... more) {
        List<ClientConfig> clients =
                Stream.concat(Stream.of(WEB, JOBS), Stream.of(more)).toList();
        Map<String, RouteConfig> routes = Map.of(MODEL, new RouteConfig("mini", Limits.UNSET));
        List<ChannelConfig> channels =
                List.of(channel, channel("stand-in").models("mini").build());
        return new Bench(
                new Policy(channels, routes, ClassConfig.DEFAULTS, clients, QueueConfig.DEFAULT, RetryConfig.DEFAULT));
    }

    @Test
    void whatCannotBeServedInTimeIsRefusedOnArrivalWithAJitteredHint() {
        Bench bench = new Bench(channel("a").build()).warm(requests(60, 0));

        List<Caller> calls = bench.web().submit(40);

        assertThat(calls.subList(0, 9)).allMatch(Caller::isWaiting);
        List<Decision.Refused> refusals =
                calls.subList(11, 40).stream().map(Caller::refusal).toList();
        assertThat(refusals)
                .allMatch(refusal -> refusal.reason() == RefusalReason.PREDICTED_WAIT && refusal.waitedNanos() == 0);
        assertThat(refusals.stream().map(Decision.Refused::retryAfterNanos))
                .doesNotHaveDuplicates()
                .allMatch(nanos -> nanos > Seconds.toNanos(4) && nanos < Seconds.toNanos(15));
    }

    @Test
    void slotsThatAHigherClassKeepsTakingAreNotCountedOn() {
        Bench bench = new Bench(channel("a").concurrency(10).build()).warm(requests(1_000_000, 1_000_000));
        for (int second = 0; second < 60; second++) {
            List<Caller> chats = bench.web().submit(8);
            bench.advance(1);
            chats.forEach(Caller::complete);
        }

        List<Caller> jobs = bench.jobs().maxWait(10).submit(200);

        // Nine run at once, and two or three a second are left for the rest; all ten a second would make it 109.
        assertThat(jobs.stream()
                        .filter(job -> job.isGranted() || job.isWaiting())
                        .count())
                .isBetween(25L, 45L);
    }

    @Test
    void theCallersOwnDeadlineShortensTheWait() {
        Bench bench = new Bench(channel("a").build()).warm(requests(20, 0));

        assertThat(bench.web().maxWait(1).submit().refusal().reason()).isEqualTo(RefusalReason.PREDICTED_WAIT);
        assertThat(bench.web().submit().await().isGranted()).isTrue();
    }

    @Test
    void oneClientsBacklogDoesNotGetAnotherRefused() {
        ClientConfig other = ClientConfig.of("other", "interactive");
        Bench bench = new Bench(Policy.of(List.of(channel("a").build()), List.of(WEB, other))).warm(requests(60, 0));
        bench.web().submit(40);

        assertThat(bench.from(other).submit().await().grant().waitedNanos()).isLessThan(Seconds.toNanos(6));
    }

    @Test
    void aHintNeverReachesAMinute() {
        Bench bench = new Bench(channel("a").build());

        assertThat(bench.web().submit().throttle(3600).refusal().retryAfterNanos())
                .isLessThanOrEqualTo(Seconds.toNanos(59));
    }

    @Test
    void overflowMovesToTheStandInOnArrival() {
        Bench bench = degrading(channel("a").models(MODEL).build());
        bench.web().submit().complete(requests(60, 0));

        List<Caller> calls = bench.web().submit(7);

        assertThat(calls.get(0).await().grant().degradedTo()).isNull();
        assertThat(calls.get(6).grant().degradedTo()).isEqualTo("mini");
        assertThat(calls.get(6).grant().providerModel()).isEqualTo("mini");
        assertThat(calls.get(6).grant().waitedNanos()).isLessThan(Seconds.toNanos(0.5));
    }

    @Test
    void aWaitThatWasNotForeseenDegradesHalfwayToTheDeadline() {
        Bench bench = degrading(channel("a").models(MODEL).concurrency(1).build());
        bench.web().submit();

        Decision.Granted grant = bench.web().submit().await().grant();

        assertThat(grant.degradedTo()).isEqualTo("mini");
        assertThat(grant.waitedNanos()).isEqualTo(Seconds.toNanos(5));
    }

    @Test
    void pinnedCallsAndClientsWithoutTheStandInAreNeverDegraded() {
        ClientConfig strict = new ClientConfig(
                "strict", List.of(), "interactive", 1, ModelMap.of(List.of(MODEL)), Limits.NONE, Limits.UNSET, null);
        Bench bench = degrading(channel("a").models(MODEL).concurrency(1).build(), strict);
        bench.web().submit();

        Caller pinned = bench.web().placed(new Placement.OnAccount("a")).submit();
        Caller restricted = bench.from(strict).submit();

        assertThat(pinned.await().refusal().reason()).isEqualTo(RefusalReason.WAIT_TIMEOUT);
        assertThat(restricted.await().refusal().reason()).isEqualTo(RefusalReason.WAIT_TIMEOUT);
    }

    @Test
    void shutdownAnswersWaitingCallsAndLetsNoMoreWait() {
        Bench bench = new Bench(channel("a").concurrency(1).build()).warm();
        List<Caller> calls = bench.web().submit(2);

        bench.event(out -> bench.scheduler.refuseWaiting(bench.now, out));

        assertThat(calls.get(1).refusal().reason()).isEqualTo(RefusalReason.SHUTTING_DOWN);
        assertThat(bench.web().submit().refusal().reason()).isEqualTo(RefusalReason.SHUTTING_DOWN);
        assertThat(calls.get(0).fail(Failure.Kind.SERVER_ERROR).refusal().reason())
                .isEqualTo(RefusalReason.SHUTTING_DOWN);
        bench.assertIdle();
    }
}
