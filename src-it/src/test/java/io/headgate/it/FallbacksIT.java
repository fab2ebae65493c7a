package io.headgate.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.RawHttp.Message;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FallbacksIT extends ScriptedScenario {
    @Test
    void aClientWhoseQuotaIsSpentCannotReachAPricedStandIn() throws Exception {
        serve(channel(a, "openai", "models: [m]") + channel(b, "openai", "models: [paid]"), """
                routes: {m: {degrade_to: paid}}
                prices: {paid: {input: 1, output: 1}}
                clients: [{name: once, key: once-key-0123456789, limits: {rpm: 1}}]
                """);
        String key = "Authorization: Bearer once-key-0123456789";
        assertThat(call(CHAT, HELLO, key).status()).isEqualTo(200);
        a.close();
        assertRefused(call(CHAT, HELLO, key), 429, "client_quota");
        assertThat(b.calls()).isEmpty();
    }

    @Test
    void lowCreditParksAChannelWhileAThrottleOnlyRestsIt() throws Exception {
        serve(channel(a, "anthropic", "") + channel(b, "anthropic", ""), "");
        a.plays(call -> call.json(429, error("rate_limit_error", "", "Over the limit per minute"), "Retry-After: 1"));
        assertThat(channelOfNextCall()).isEqualTo(nameOf(b));
        assertThat(parked()).isZero();

        a.plays(call -> call.json(400, error("invalid_request_error", "", "Your credit balance is too low")));
        GatewayProcess.until(
                () -> channelOfNextCall().equals(nameOf(b)) && a.calls().size() == 2);
        assertThat(parked()).isOne();
    }

    /** Azure's placeholders, a remainder with no limit, and a counter that never moves. */
    @ParameterizedTest
    @CsvSource({"-1, -1", ", 5000", "100000, 100000"})
    void rateLimitHeadersThatMeanNothingStallNoCall(String limit, String remaining) throws Exception {
        serveA("limits: {concurrency: 4}", "");
        a.plays(call -> call.json(
                200,
                ScriptedProvider.COMPLETION,
                limit == null ? "x-other: 1" : "x-ratelimit-limit-tokens: " + limit,
                "x-ratelimit-remaining-tokens: " + remaining,
                "x-ratelimit-reset-tokens: 0"));
        String thousandTokens = HELLO.replace("hi", "word ".repeat(800));
        for (int i = 0; i < 30; i++) {
            Message reply = call(CHAT, thousandTokens);
            assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        }
    }

    private String channelOfNextCall() throws IOException {
        return call("/v1/messages", HELLO).header("x-headgate-channel");
    }

    private double parked() {
        return gateway.metric("headgate_channel_state", '"' + nameOf(a) + '"', "parked");
    }
}
