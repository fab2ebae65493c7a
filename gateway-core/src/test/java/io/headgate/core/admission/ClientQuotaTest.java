package io.headgate.core.admission;

import static io.headgate.core.admission.Bench.JOBS;
import static io.headgate.core.admission.Bench.WEB;
import static io.headgate.core.admission.Bench.granted;
import static io.headgate.core.admission.TestChannel.channel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.headgate.core.admission.Bench.Caller;
import io.headgate.core.budget.Seconds;
import io.headgate.core.call.Outcome;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Meter;
import io.headgate.core.provider.Reading;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClientQuotaTest {
    private Bench bench;
    private Bench.Request request;

    private void limit(long rpm, long tpm, int concurrency) {
        ClientConfig team = new ClientConfig(
                "team",
                List.of(),
                "interactive",
                1,
                ModelMap.ALL,
                new Limits(rpm, tpm, concurrency),
                Limits.UNSET,
                null);
        bench = new Bench(Policy.of(List.of(channel("a").build()), List.of(WEB, JOBS, team))).warm();
        request = bench.from(team);
    }

    @Test
    void aClientOverItsRpmIsToldWhenToReturnAndOthersAreNotAffected() {
        limit(6, Limits.UNSET, Limits.UNSET);

        assertThat(granted(request.submit(6))).isEqualTo(6);
        Decision.Refused refused = request.submit().refusal();

        assertThat(refused.reason()).isEqualTo(RefusalReason.CLIENT_QUOTA);
        assertThat(refused.retryAfterNanos()).isBetween(Seconds.toNanos(10), Seconds.toNanos(13));
        assertThat(refused.quota())
                .extracting(Reading::meter, Reading::limit, Reading::remaining)
                .containsExactly(tuple(Meter.REQUESTS, 6L, 0L));
        assertThat(bench.web().submit().isGranted()).isTrue();
        bench.advance(10);
        assertThat(request.submit().isGranted()).isTrue();
    }

    @Test
    void tokensAreReservedAndThenSettledAgainstUsage() {
        limit(Limits.UNSET, 1000, Limits.UNSET);
        Caller first = request.prompt(100).cap(500).submit();
        assertThat(request.submit().refusal().reason()).isEqualTo(RefusalReason.CLIENT_QUOTA);

        first.complete();

        assertThat(request.submit().isGranted()).isTrue();
        assertThat(request.prompt(1500).submit().refusal().reason()).isEqualTo(RefusalReason.NEVER_FITS);
    }

    @Test
    void concurrencyCountsWaitingCallsAndEveryEndingGivesItBack() {
        limit(Limits.UNSET, Limits.UNSET, 1);
        Caller backingOff = request.submit().fail(Failure.Kind.SERVER_ERROR);
        assertThat(request.submit().refusal().reason()).isEqualTo(RefusalReason.CLIENT_QUOTA);

        assertThat(backingOff.cancel()).isTrue();
        request.submit().finish(new Outcome.Unused());
        request.submit().fail(Failure.Kind.CALLER_FAULT);
        request.submit().complete();

        bench.assertIdle();
    }

    @Test
    void aCallThatNoProviderSawCostsNoQuota() {
        limit(1, Limits.UNSET, Limits.UNSET);
        bench.setDrained("a", true);
        assertThat(request.submit().refusal().reason()).isEqualTo(RefusalReason.NO_CHANNEL);

        bench.setDrained("a", false);

        assertThat(request.submit().isGranted()).isTrue();
    }
}
