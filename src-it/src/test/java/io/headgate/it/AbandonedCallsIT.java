package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.delta;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.RawHttp.Message;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AbandonedCallsIT extends ScriptedScenario {
    @Test
    void aStreamThatItsClientCutsIsChargedOnceAsAnEstimate() throws Exception {
        serveA();
        a.plays(call -> call.startStream().send(delta("abcd").repeat(50)).hang());
        Message head;
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED))) {
            head = client.readHead();
            for (int bytes = 0; bytes < 50 * delta("abcd").length(); ) {
                bytes += client.readChunk().length();
            }
        }
        JsonNode record = recordOf(head);
        assertThat(record.get("outcome").asString()).isEqualTo("cancelled");
        assertThat(record.at("/usage/input_tokens").asInt()).isPositive();
        int outputTokens = record.at("/usage/output_tokens").asInt();
        assertThat(outputTokens).isBetween(49, 51);
        assertThat(record.at("/usage/estimated").asBoolean()).isTrue();
        assertThat(gateway.metric("headgate_output_tokens_total", '"' + nameOf(a) + '"'))
                .isEqualTo(outputTokens);
    }

    @Test
    void healthChecksAndSmallCallsAreAnsweredWhileLargeStreamsAreAbandoned() throws Exception {
        serveA();
        a.stopRecording();
        a.plays(call -> {
            if (call.request.rawBody().equals(HELLO)) {
                call.json(200, ScriptedProvider.COMPLETION);
            } else {
                call.startStream().send(delta("a")).hang();
            }
        });
        String large = RawHttp.post(CHAT, HELLO_STREAMED.replace("hi", "word ".repeat(1 << 20)));
        for (int i = 0; i < 30; i++) {
            try (RawHttp client = connect().write(large)) {
                assertThat(get("/healthz").status()).isEqualTo(200);
                assertThat(call(CHAT, HELLO).status()).isEqualTo(200);
                if (i % 2 == 0) {
                    assertThat(client.readHead().status()).isEqualTo(200);
                }
            }
        }
        until(() -> a.running() == 0);
    }
}
