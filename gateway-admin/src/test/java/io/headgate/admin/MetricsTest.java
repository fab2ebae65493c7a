package io.headgate.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.provider.Failure;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.FleetStatus;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsTest {
    @RegisterExtension
    final AdminPort admin = new AdminPort();

    @Test
    void whatAlertsNeedIsThereBeforeTheFirstCall() {
        assertThat(admin.metrics())
                .containsEntry("headgate_refusals_total{class=\"batch\",reason=\"retry_budget_spent\"}", 0.0)
                .containsEntry("headgate_provider_429_total{channel=\"main\"}", 0.0)
                .containsEntry("headgate_channel_state{channel=\"main\",state=\"parked\"}", 0.0)
                .containsEntry(
                        "headgate_budget_remaining{budget=\"tokens\",channel=\"main\",model=\"gpt-5\",source=\"headers\"}",
                        1200.0)
                .containsEntry("headgate_queue_depth{class=\"batch\"}", 7.0)
                .containsEntry("headgate_retry_budget_remaining", 9.5)
                .containsEntry("headgate_usage_log_dropped_total", 4.0)
                .containsKeys("headgate_jvm_heap_used_bytes", "headgate_netty_direct_used_bytes")
                .allSatisfy((series, value) -> assertThat(series).startsWith("headgate_"));
    }

    @Test
    void aRetriedCallIsCountedOnceAndEachAttemptOnce() {
        admin.call(call -> {
            call.waitMillis = 400;
            call.attempts = List.of(
                    TestCall.attempt("main", 429, Failure.Kind.RATE_LIMITED), TestCall.attempt("main", 200, null));
        });
        assertThat(admin.metrics())
                .containsEntry("headgate_calls_total{class=\"interactive\",outcome=\"served\"}", 1.0)
                .containsEntry("headgate_retries_total{class=\"interactive\"}", 1.0)
                .containsEntry("headgate_provider_429_total{channel=\"main\"}", 1.0)
                .containsEntry("headgate_provider_attempts_total{channel=\"main\",result=\"ok\"}", 1.0)
                .containsEntry("headgate_queue_wait_seconds_bucket{class=\"interactive\",le=\"0.25\"}", 0.0)
                .containsEntry("headgate_queue_wait_seconds_bucket{class=\"interactive\",le=\"0.5\"}", 1.0)
                .containsEntry("headgate_input_tokens_total{channel=\"main\",client=\"web\",model=\"gpt-5\"}", 100.0);
    }

    @Test
    void aRemovedChannelLeavesNoSeriesAndCanComeBack() {
        admin.gateway.states.put("spare", ChannelStatus.State.ACTIVE);
        admin.monitoring.attemptEnded(TestCall.attempt("spare", 429, Failure.Kind.RATE_LIMITED));
        assertThat(admin.metrics()).containsEntry("headgate_provider_429_total{channel=\"spare\"}", 1.0);

        admin.gateway.states.remove("spare");
        assertThat(admin.metrics().keySet()).noneMatch(series -> series.contains("spare"));

        admin.gateway.states.put("spare", ChannelStatus.State.ACTIVE);
        assertThat(admin.metrics()).containsEntry("headgate_provider_429_total{channel=\"spare\"}", 0.0);
    }

    @Test
    void refusedModelNamesNeverBecomeLabels() {
        for (int i = 0; i < 1000; i++) {
            String model = "made-up-" + i;
            admin.call(call -> {
                call.model = model;
                call.reason = "provider_error";
            });
        }
        admin.call(call -> {});
        assertThat(admin.get("/metrics").body())
                .contains("model=\"gpt-5\"", "model=\"(other)\"")
                .doesNotContain("made-up");
    }

    @Test
    void aRealModelGetsItsLabelEvenWhenAProviderServesAFloodOfMadeUpOnes() {
        for (int i = 0; i < 5000; i++) {
            String model = "made-up-" + i;
            admin.call(call -> call.model = model);
        }
        for (int i = 0; i < 10; i++) {
            admin.call(call -> call.model = "real");
        }
        assertThat(admin.metrics().keySet().stream().filter(series -> series.startsWith("headgate_usage_calls_total")))
                .hasSizeLessThan(40)
                .anyMatch(series -> series.contains("model=\"real\""));
    }

    @Test
    void aCallersTextCannotAddASeries() {
        admin.call(call -> call.model = "a\"} 1\nforged_total{x=\"");
        admin.call(call -> call.model = "b\"} \\");
        assertThat(admin.get("/metrics").body()).doesNotContain("forged").contains("model=\"b\\\"} \\\\\"");
    }

    @Test
    void tenThousandClientsOnAHundredChannelsStayBoundedAndAddUp() {
        for (int i = 0; i < 10_000; i++) {
            String client = "client-" + i;
            String channel = "channel-" + i % 100;
            admin.gateway.states.put(channel, ChannelStatus.State.ACTIVE);
            admin.call(call -> {
                call.client = client;
                call.attempts = List.of(TestCall.attempt(channel, 200, null));
            });
        }
        Map<String, Double> metrics = admin.metrics();
        assertThat(metrics).hasSizeLessThan(10_000);
        assertThat(metrics.entrySet().stream()
                        .filter(series -> series.getKey().startsWith("headgate_input_tokens_total"))
                        .mapToDouble(Map.Entry::getValue)
                        .sum())
                .isEqualTo(1_000_000);
        assertThat(admin.json("/admin/usage?client=client-9999")
                        .at("/by_channel/channel-99/input_tokens")
                        .asInt())
                .isEqualTo(100);
    }

    @Test
    void aReplicaExportsItsOwnShare() {
        assertThat(admin.metrics()).doesNotContainKey("headgate_cluster_connected");
        admin.gateway.fleet = new FleetStatus(
                false,
                List.of(
                        new FleetStatus.Replica("a", true, 0, 0, Map.of("main", 0.25)),
                        new FleetStatus.Replica("b", false, 0, 0, Map.of("main", 0.75))));
        assertThat(admin.metrics())
                .containsEntry("headgate_cluster_connected", 0.0)
                .containsEntry("headgate_cluster_replicas", 2.0)
                .containsEntry("headgate_cluster_share_ratio{channel=\"main\"}", 0.25);
    }
}
