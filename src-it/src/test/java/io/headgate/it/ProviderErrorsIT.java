package io.headgate.it;

import static io.headgate.it.ScriptedProvider.COMPLETION;
import static io.headgate.it.ScriptedProvider.delta;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.RawHttp.Message;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProviderErrorsIT extends ScriptedScenario {
    private static final String THROTTLE = error("tokens", "rate_limit_exceeded", "Rate limit reached");

    static Stream<Named<ScriptedProvider.Script>> transientFaults() {
        return Stream.of(
                Named.of("a bare 429", call -> call.json(429, "")),
                Named.of("an HTML 502", call -> call.reply(502, "text/html", "<h1>502</h1>".getBytes(UTF_8))),
                Named.of("a reset", call -> call.wire.reset()),
                Named.of("garbage", call -> call.wire.write("\0\1 nonsense\r\n\r\n")),
                Named.of(
                        "a cut body",
                        call -> call.wire
                                .write("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{\"id\"")
                                .close()),
                Named.of(
                        "an error inside a 200",
                        call -> call.json(200, "{\"error\":{\"code\":502,\"message\":\"x\"}}")),
                Named.of(
                        "an error inside a choice, beside usage",
                        call -> call.json(
                                200, "{\"choices\":[{\"error\":{\"code\":502}}],\"usage\":{\"prompt_tokens\":9}}")),
                Named.of("silence", ScriptedProvider.Call::hang));
    }

    @ParameterizedTest
    @MethodSource("transientFaults")
    void aTransientFaultFailsOverWithTheSameBody(ScriptedProvider.Script fault) throws Exception {
        serve(channel(a, "openai", "timeouts: {first_byte: 1s}") + channel(b, "openai", ""), "");
        a.plays(fault);
        Message reply = call(CHAT, HELLO, "Idempotency-Key: " + nameOf(a));
        assertThat(reply.body()).isEqualTo(COMPLETION);
        assertThat(reply.header("x-headgate-channel")).isEqualTo(nameOf(b));
        assertThat(b.lastCall().request.body()).isEqualTo(HELLO);
        assertThat(b.lastCall().request.header("idempotency-key")).isEqualTo(nameOf(a));
    }

    @Test
    void aContentFilterThatDidNotRunIsNoFailure() throws Exception {
        serveBoth("");
        String unfiltered = COMPLETION.replace("\"index\":0", "\"content_filter_result\":{\"error\":{\"code\":\"x\"}}");
        a.plays(call -> call.json(200, unfiltered));
        assertThat(call(CHAT, HELLO).body()).isEqualTo(unfiltered);
    }

    @Test
    void aCallThatTheCreditDoesNotCoverGetsTheProvidersWordsAndTheNextIsServed() throws Exception {
        serve(channel(a, "openrouter", ""), "");
        String refusal = "{\"error\":{\"code\":402,\"message\":\"You can only afford 27342.\"}}";
        a.plays(call -> call.json(402, refusal));
        Message reply = call(CHAT, HELLO);
        assertThat(reply.status()).isEqualTo(402);
        assertThat(reply.body()).isEqualTo(refusal);

        a.plays(call -> call.json(200, COMPLETION));
        assertThat(call(CHAT, HELLO).body()).isEqualTo(COMPLETION);
    }

    @Test
    void aStreamIsSentAgainWithoutTheUsageOptionThatItsProviderRefused() throws Exception {
        serve(channel(a, "openai", ""), "retries: {max_attempts: 2}");
        String refusal = "{\"detail\":[{\"type\":\"extra_forbidden\",\"loc\":[\"body\",\"stream_options\"]}]}";
        a.plays(call -> {
            if (call.request.body().contains("stream_options")) {
                call.json(422, refusal);
            } else {
                call.startStream().send(delta("a") + DONE).endStream();
            }
        });
        Message reply = call(CHAT, HELLO_STREAMED);
        assertThat(reply.body()).isEqualTo(delta("a") + DONE);
        assertThat(recordOf(reply).at("/attempts/0/failure").asString()).isEqualTo("option_refused");

        String callersOwn = "{\"stream_options\":{}," + HELLO_STREAMED.substring(1);
        assertThat(call(CHAT, callersOwn).body()).isEqualTo(refusal);
    }

    @Test
    void anUnreachableChannelFailsOver() throws Exception {
        serveBoth("");
        a.close();
        assertThat(call(CHAT, HELLO).body()).isEqualTo(COMPLETION);
    }

    @Test
    void theCallersFaultIsPassedOnUntouchedAndNeverRetried() throws Exception {
        serveBoth("");
        String body = error("invalid_request_error", "context_length_exceeded", "Too long");
        a.plays(call -> call.json(400, body));
        Message reply = call(CHAT, HELLO);
        assertThat(reply.status()).isEqualTo(400);
        assertThat(reply.body()).isEqualTo(body);
        assertThat(reply.header("x-headgate-reason")).isNull();
        assertThat(a.calls().size() + b.calls().size()).isEqualTo(1);
    }

    @Test
    void theFirst256KilobytesOfAnErrorAreRelayed() throws Exception {
        serveA();
        a.plays(call -> call.json(400, "x".repeat(300_000)));
        assertThat(call(CHAT, HELLO).body().length()).isEqualTo(256 << 10);
    }

    @ParameterizedTest
    @CsvSource({"0, true", "1, false"})
    void aListOfModelsMayBeEightMegabytes(int bytesOver, boolean used) throws Exception {
        String list = "{\"data\":[{\"id\":\"listed\"}]}";
        a.plays(call -> call.json(200, list + " ".repeat((8 << 20) - list.length() + bytesOver)));
        serveA();
        // The first answer waits only briefly for the list.
        get("/v1/models");
        GatewayProcess.until(() -> a.calls().size() == 1 && a.running() == 0);
        GatewayProcess.until(() -> get("/v1/models").body().contains("listed") == used);
    }

    @Test
    void aRefusedProviderKeyIsNotTheCallers401AndTheKeyLeaksNowhere() throws Exception {
        serveA("models: [m]", "");
        Message unknownModel = call(CHAT, HELLO.replace("\"m\"", "\"other\""));
        assertRefused(unknownModel, 404, "unknown_model");
        a.plays(call -> call.json(
                400, error("invalid_request_error", "x", "You sent " + PROVIDER_KEY), "X-Echo: " + PROVIDER_KEY));
        Message echoed = call(CHAT, HELLO);
        a.plays(call ->
                call.json(401, error("invalid_request_error", "invalid_api_key", "Incorrect key " + PROVIDER_KEY)));
        Message refused = call(CHAT, HELLO);

        assertThat(refused.status()).isEqualTo(502);
        assertThat(refused.body()).contains("refused the gateway's key");
        recordOf(refused);
        assertThat(unknownModel + " " + echoed + " " + refused + gateway.usageLog() + gateway.output())
                .doesNotContain(PROVIDER_KEY);
        for (String path : List.of("/metrics", "/admin/channels", "/admin/config", "/admin/calls")) {
            assertThat(gateway.admin("GET", path).body()).contains(nameOf(a)).doesNotContain(PROVIDER_KEY);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Retry-After: 2", "retry-after-ms: 2000", "Retry-After: DATE"})
    void aHintPausesTheBudgetForEveryCaller(String hint) throws Exception {
        serveA();
        a.plays(call -> {
            String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                    ZonedDateTime.now(ZoneOffset.UTC).plusSeconds(4));
            a.plays(next -> next.json(200, COMPLETION));
            call.json(429, THROTTLE, hint.replace("DATE", date));
        });
        CompletableFuture<Message> first = callAsync(CHAT, HELLO);
        GatewayProcess.until(() -> gateway.metric("headgate_provider_attempts_total", nameOf(a)) > 0);
        assertThat(call(CHAT, HELLO).status()).isEqualTo(200);
        assertThat(first.join().status()).isEqualTo(200);
        long pauseNanos = a.calls().get(1).arrivalNanos - a.calls().get(0).arrivalNanos;
        assertThat(pauseNanos).isGreaterThanOrEqualTo(SECONDS.toNanos(2));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHintBeyondTheDeadlineReachesTheCallerAsAStandard429(boolean streamed) throws Exception {
        serveA();
        a.plays(call -> call.json(429, THROTTLE, "Retry-After: 45"));
        Message reply = call(CHAT, streamed ? HELLO_STREAMED : HELLO);
        assertThat(reply.status()).isEqualTo(429);
        assertThat(reply.header("retry-after")).isEqualTo("45");
        assertThat(a.calls()).hasSize(1);
    }

    @Test
    void anEmptyAccountIsParkedAndSaysSo() throws Exception {
        serveBoth("");
        a.plays(call -> call.json(429, error("insufficient_quota", "insufficient_quota", "You exceeded your quota")));
        for (int i = 0; i < 5; i++) {
            assertThat(call(CHAT, HELLO).header("x-headgate-channel")).isEqualTo(nameOf(b));
        }
        assertThat(a.calls()).hasSize(1);
        assertThat(gateway.admin("GET", "/admin/channels").body()).contains("parked");
        GatewayProcess.until(() -> gateway.output().contains("Channel " + nameOf(a) + " is parked: "));
    }

    @Test
    void theLastEmptyAccountGivesNoTimeToRetry() throws Exception {
        serveA();
        a.plays(call -> call.json(429, error("insufficient_quota", "insufficient_quota", "You exceeded your quota")));
        Message reply = call(CHAT, HELLO);
        assertThat(reply.status()).isEqualTo(429);
        assertThat(reply.header("x-should-retry")).isEqualTo("false");
        assertThat(reply.header("retry-after")).isNull();
    }

    @Test
    void aCallThatTheProviderSaysCanNeverFitIsRefusedForGood() throws Exception {
        serveA();
        a.plays(call -> call.json(
                429,
                error(
                        "tokens",
                        "rate_limit_exceeded",
                        "Request too large for m on tokens per min (TPM): Limit 100, Requested 900.")));
        Message reply = call(CHAT, HELLO);
        assertRefused(reply, 413, "never_fits");
        assertThat(reply.header("x-should-retry")).isEqualTo("false");
    }

    @Test
    void attemptsAreCappedAndTheSdkIsToldNotToMultiplyThem() throws Exception {
        serveBoth("");
        a.plays(call -> call.json(500, "{}"));
        b.plays(call -> call.json(500, "{}"));
        Message reply = call(CHAT, HELLO);
        assertThat(reply.status()).isEqualTo(500);
        assertThat(reply.header("x-should-retry")).isEqualTo("false");
        assertThat(a.calls().size() + b.calls().size()).isEqualTo(3);
    }

    @Test
    void timeoutsLeakNoSlots() throws Exception {
        serveA("limits: {concurrency: 2}, timeouts: {first_byte: 300ms}", "retries: {max_attempts: 1}\n");
        a.plays(ScriptedProvider.Call::hang);
        for (int i = 0; i < 4; i++) {
            assertThat(call(CHAT, HELLO).status()).isEqualTo(504);
        }
        a.plays(call -> call.json(200, COMPLETION));
        GatewayProcess.until(() -> call(CHAT, HELLO).status() == 200);
    }

    @Test
    void connectionsAreReusedButNeverAfterAnUnaskedForReply() throws Exception {
        serveA();
        try (RawHttp client = connect()) {
            a.plays(call -> {
                call.wire.write("HTTP/1.1 103 Early Hints\r\n\r\n");
                call.json(200, COMPLETION);
            });
            for (int i = 0; i < 3; i++) {
                assertThat(client.write(RawHttp.post(CHAT, HELLO))
                                .readResponse()
                                .body())
                        .isEqualTo(COMPLETION);
            }
            assertThat(a.connectionsAccepted()).isEqualTo(1);

            String ok = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}";
            a.plays(call -> call.wire.write(ok + "HTTP/1.1 200 OK\r\n"));
            for (int i = 0; i < 3; i++) {
                Message reply = client.write(RawHttp.post(CHAT, HELLO)).readResponse();
                assertThat(reply.header("x-headgate-attempts")).isEqualTo("1");
            }
            assertThat(a.connectionsAccepted()).isEqualTo(3);
        }
    }
}
