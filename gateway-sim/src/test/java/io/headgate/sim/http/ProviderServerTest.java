package io.headgate.sim.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.provider.Api;
import io.headgate.sim.provider.Answer;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.CallResult;
import io.headgate.sim.traffic.Flow;
import io.headgate.sim.traffic.Results;
import io.headgate.sim.traffic.SimCall;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ProviderServerTest {
    @AutoClose
    private final ProviderServer server =
            ProviderServer.start(ProviderSpec.openAi(1000, 100_000).latency(Latency.NONE));

    @ParameterizedTest
    @EnumSource(names = {"CHAT", "RESPONSES", "COMPLETIONS", "MESSAGES"})
    void servesAnApiWholeAndStreamedAndChargesThePrompt(Api api) throws InterruptedException {
        Results results = run(call(api, false), call(api, true));

        assertThat(results.served().count()).isEqualTo(2);
        assertThat(server.stats().consumption().get("tokens per min").used()).isEqualTo(200);
        assertThat(server.stats().inFlight()).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"CHAT", "RESPONSES", "COMPLETIONS", "MESSAGES", "EMBEDDINGS"})
    void everyReplyAndEventIsJson(Api api) throws IOException {
        JsonMapper json = new JsonMapper();
        JsonNode request = json.readTree("{\"model\":\"a \\\"b\\\"\",\"stream_options\":{\"include_usage\":true}}");
        Wire wire = Wire.of(api, request, new Answer.Accepted(new Work(7, 50, 20, true), 7, Map.of()));

        assertThat(json.readTree(wire.whole()).path("model").asString()).isEqualTo("a \"b\"");
        for (String line :
                (wire.opening() + wire.delta("x") + wire.closing()).lines().toList()) {
            if (line.startsWith("data: {")) {
                assertThat(json.readTree(line.substring("data: ".length())).isObject())
                        .isTrue();
            }
        }
    }

    @Test
    void aThrottledClientTriesThreeTimes() throws InterruptedException {
        server.reset(ProviderSpec.of().concurrencyCap(0));

        assertThat(run(call(Api.CHAT, false)).failures()).isEqualTo(Map.of("status 429", 1));
        assertThat(server.stats().throttled()).isEqualTo(3);
    }

    @Test
    void callsStillOpenAtTheLimitAreHungUpAndFreeTheirSlots() throws InterruptedException {
        server.reset(ProviderSpec.of().latency(new Latency(Duration.ofHours(1), Duration.ZERO)));
        List<CallResult> results = new CopyOnWriteArrayList<>();
        try (LoadDriver driver = new LoadDriver(this::destination, Latency.NONE, results::add)) {
            driver.play(List.of(call(Api.CHAT, true)));
            awaitInFlight(1);
        }

        assertThat(new Results(results).failures()).isEqualTo(Map.of("unfinished", 1));
        awaitInFlight(0);
    }

    private void awaitInFlight(int calls) throws InterruptedException {
        for (int poll = 0; poll < 3000 && server.stats().inFlight() != calls; poll++) {
            Thread.sleep(10);
        }
        assertThat(server.stats().inFlight()).isEqualTo(calls);
    }

    private Results run(SimCall... calls) throws InterruptedException {
        return LoadDriver.run(List.of(calls), this::destination, Latency.NONE, Duration.ofSeconds(30));
    }

    private Destination destination(SimCall call) {
        return Destination.of(server.baseUrl(), "any");
    }

    private static SimCall call(Api api, boolean streamed) {
        return new SimCall(0, "web", "interactive", api, Flow.MODEL, new Work(100, 50, 20, streamed), SimCall.PATIENT);
    }
}
