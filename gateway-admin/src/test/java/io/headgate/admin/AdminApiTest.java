package io.headgate.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.admin.traffic.RecentCalls;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.Usage;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.ClusterConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.core.config.Price;
import io.headgate.core.config.Secret;
import io.headgate.core.config.Timeouts;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Profiles;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.FleetStatus;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class AdminApiTest {
    @RegisterExtension
    final AdminPort admin = new AdminPort();

    @Test
    void aChannelShowsItsBudgetsAndItsThrottledAttempts() {
        admin.call(call -> call.attempts =
                List.of(TestCall.attempt("main", 429, Failure.Kind.RATE_LIMITED), TestCall.attempt("main", 200, null)));
        JsonNode channel = admin.json("/admin/channels").at("/channels/0");
        assertThat(channel.get("state").asString()).isEqualTo("active");
        assertThat(channel.get("attempts").asInt()).isEqualTo(2);
        assertThat(channel.get("throttled").asInt()).isEqualTo(1);
        assertThat(channel.at("/tokens/remaining").asInt()).isEqualTo(1200);
        assertThat(channel.at("/budgets/0/limit").asInt()).isEqualTo(500);
    }

    @Test
    void aDrainCanWaitUntilTheChannelIsEmpty() {
        admin.gateway.inFlight = 2;
        var early = admin.post("/admin/channels/main/drain?wait=150ms");
        assertThat(early.statusCode()).isEqualTo(202);
        assertThat(AdminPort.json(early).get("in_flight").asInt()).isEqualTo(2);

        var patient = admin.send("POST", "/admin/channels/main/drain?wait=true");
        admin.post("/admin/channels/main/drain?wait=150ms");
        assertThat(patient).isNotDone();
        admin.gateway.inFlight = 0;
        assertThat(AdminPort.json(patient.join()).get("state").asString()).isEqualTo("drained");
        assertThat(AdminPort.json(admin.post("/admin/channels/main/resume"))
                        .get("state")
                        .asString())
                .isEqualTo("active");
    }

    @Test
    void aChannelThatLeavesTheConfigWhileItDrainsCountsAsDrained() {
        admin.gateway.inFlight = 1;
        var patient = admin.send("POST", "/admin/channels/main/drain?wait=true");
        await().until(() -> admin.gateway.states.get("main") == ChannelStatus.State.DRAINING);
        admin.gateway.states.remove("main");
        assertThat(AdminPort.json(patient.join()).get("state").asString()).isEqualTo("drained");
    }

    @Test
    void aDrainIsNotDoneWhileOtherReplicasCannotKnowOfIt() {
        admin.gateway.fleet = new FleetStatus(false, List.of());
        var reply = admin.post("/admin/channels/main/drain?wait=150ms");
        assertThat(reply.statusCode()).isEqualTo(202);
        assertThat(reply.body()).contains("draining", "Redis cannot be reached");
        assertThat(admin.get("/admin/channels").body()).contains("Redis cannot be reached");
    }

    @Test
    void aBadDrainChangesNothing() {
        assertThat(admin.post("/admin/channels/main/drain?wait=soon").statusCode())
                .isEqualTo(400);
        assertThat(admin.post("/admin/channels/mian/drain").body()).contains("mian", "The channels are: main.");
        assertThat(admin.gateway.states).containsEntry("main", ChannelStatus.State.ACTIVE);
    }

    @Test
    void aNameWithAnEscapedSlashIsFound() {
        admin.gateway.states.put("eu/west +1", ChannelStatus.State.ACTIVE);
        assertThat(admin.post("/admin/channels/eu%2Fwest%20+1/drain").statusCode())
                .isEqualTo(200);
    }

    @Test
    void theConfigHoldsNoSecret() {
        Endpoint endpoint = new Endpoint(
                URI.create("http://user:marker1@127.0.0.1:9/v1?key=marker2"),
                new Secret("marker3"),
                Map.of("x-org", new Secret("marker4")),
                null,
                Timeouts.DEFAULT);
        ClientConfig client =
                new ClientConfig("web", List.of("marker5"), "batch", 1, ModelMap.ALL, Limits.NONE, 0, null);
        admin.gateway.policy =
                Policy.of(List.of(ChannelConfig.of("main", Profiles.OPENAI, endpoint, Limits.NONE)), List.of(client));
        admin.gateway.cluster = new ClusterConfig(new Secret("redis://:marker6@127.0.0.1"), "headgate", null, 0);
        admin.gateway.token = new Secret("marker7");

        assertThat(admin.get("/admin/config", "authorization", "Bearer marker7").body())
                .contains("http://[redacted]@127.0.0.1:9/v1?[redacted]", "x-org", "\"max_wait\":\"10s\"", "\"web\"")
                .doesNotContain("marker", "null");
    }

    @Test
    void usageAddsUpByClientModelAndChannel() {
        admin.gateway.prices = Map.of("gpt-*", new Price(2, 0.5, 2.5, 10));
        admin.call(call -> call.usage = new Usage(1000, 600, 100, 50, 0, false));
        admin.call(call -> call.client = "etl");
        admin.call(call -> call.refuse(RefusalReason.QUEUE_FULL));

        JsonNode usage = admin.json("/admin/usage");
        assertThat(usage.at("/by_client/web/cost").asDouble()).isEqualTo(0.00165);
        assertThat(usage.at("/by_client/web/refused_calls").asInt()).isEqualTo(1);
        assertThat(usage.at("/by_model/gpt-5/input_tokens").asInt()).isEqualTo(1100);
        assertThat(usage.at("/by_channel/main/calls").asInt()).isEqualTo(2);
        assertThat(admin.json("/admin/usage?client=etl")
                        .at("/by_channel/main/calls")
                        .asInt())
                .isEqualTo(1);
        assertThat(admin.json("/admin/clients").at("/clients/0/queued").asInt()).isEqualTo(7);
    }

    @Test
    void withNoPriceThereIsNoCost() {
        admin.call(call -> {});
        assertThat(admin.get("/admin/usage").body()
                        + admin.get("/admin/calls").body()
                        + admin.get("/metrics").body())
                .contains("input_tokens")
                .doesNotContain("cost");
    }

    @Test
    void aCallThatWaitedCanBeLookedUpAfterAFloodOfGoodOnes() {
        admin.call(call -> call.id = "quick");
        admin.call(call -> {
            call.id = "slow";
            call.waitMillis = 4000;
        });
        for (int i = 0; i < RecentCalls.CAPACITY; i++) {
            admin.call(call -> {});
        }
        assertThat(admin.json("/admin/calls/slow").get("wait_cause").asString()).isEqualTo("token_budget");
        assertThat(admin.get("/admin/calls/quick").statusCode()).isEqualTo(404);
        assertThat(admin.json("/admin/calls?troubled=true").get("calls")).hasSize(1);
        assertThat(admin.get("/admin/calls?troubled=1").statusCode()).isEqualTo(400);
        assertThat(admin.json("/admin/calls?limit=3").get("calls")).hasSize(3);
    }

    @Test
    void callsWithoutAClientAreListedUnderNone() {
        admin.call(call -> call.id = "known");
        admin.call(call -> {
            call.id = "stranger";
            call.client = "";
        });
        assertThat(admin.json("/admin/calls?client=(none)").get("calls").findValuesAsString("request_id"))
                .containsExactly("stranger");
    }

    @Test
    void adviceNamesTheBindingLimit() {
        assertThat(admin.json("/admin/advice").get("advice")).isEmpty();
        admin.gateway.binding = "tokens";
        assertThat(admin.json("/admin/advice").at("/advice/0/message").asString())
                .contains("main", "tokens limit", "30,000");
    }

    @Test
    void adviceOnMaxTokensComesOnlyWhereItIsChargedAndFadesOnceTaken() {
        callsWithCap(16_000, 50);
        assertThat(admin.json("/admin/advice").get("advice")).isEmpty();

        admin.gateway.chargesOutputCap = true;
        JsonNode advice = admin.json("/admin/advice").at("/advice/0");
        assertThat(advice.get("client").asString()).isEqualTo("web");
        assertThat(advice.get("suggested_max_tokens").asInt()).isEqualTo(512);

        callsWithCap(512, 1500);
        assertThat(admin.json("/admin/advice").get("advice")).isEmpty();
    }

    @Test
    void adviceOnMaxTokensLeavesRoomForTheClientsOtherModels() {
        admin.gateway.chargesOutputCap = true;
        callsWithCap(16_000, 50);
        admin.call(call -> {
            call.model = "long-answers";
            call.outputCap = CallSize.NO_CAP;
            call.usage = Usage.reported(100, 3000);
        });

        assertThat(admin.json("/admin/advice")
                        .at("/advice/0/suggested_max_tokens")
                        .asInt())
                .isEqualTo(4096);
    }

    private void callsWithCap(long cap, int calls) {
        for (int i = 0; i < calls; i++) {
            Usage usage = Usage.reported(100, 100 + i % 50 * 4L);
            admin.call(call -> {
                call.outputCap = cap;
                call.usage = usage;
            });
        }
    }

    @Test
    void historyCanBeReadFromWhereItWasLeft() {
        admin.call(call -> call.refuse(RefusalReason.WAIT_TIMEOUT));
        admin.call(call -> call.refuse(RefusalReason.UNKNOWN_MODEL));
        admin.monitoring.sample();
        JsonNode samples = admin.json("/admin/history").get("samples");
        JsonNode last = samples.get(samples.size() - 1);
        assertThat(last.at("/classes/interactive/shed").asInt()).isEqualTo(1);
        assertThat(last.at("/channels/main/tokens/remaining").asInt()).isEqualTo(1200);
        assertThat(admin.json("/admin/history?after=" + last.get("time_ms")).get("samples"))
                .doesNotContain(last);
    }
}
