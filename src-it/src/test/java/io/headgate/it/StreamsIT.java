package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.delta;
import static io.headgate.it.ScriptedProvider.event;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.it.RawHttp.Message;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class StreamsIT extends ScriptedScenario {
    private static final String RESPONSES = "{\"model\":\"m\",\"stream\":true,\"input\":\"hi\"}";
    private static final String USAGE_CHUNK = "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":9,"
            + "\"completion_tokens\":5002,\"completion_tokens_details\":{\"reasoning_tokens\":5000}}}\n\n";
    private static final String CREATED = event("response.created", "\"response\":{\"id\":\"resp_1\"}");
    private static final String THROTTLED = event(
            "error",
            "\"error\":{\"type\":\"tokens\",\"code\":\"rate_limit_exceeded\",\"message\":\"try again in 90s\"}");

    @Test
    void eventsArriveWhileTheProviderIsStillWriting() throws Exception {
        serveA();
        CountDownLatch seen = new CountDownLatch(1);
        a.plays(call -> {
            call.startStream().send(delta("one") + "data: {\"half");
            seen.await();
            call.send("\":1}\n\n" + DONE).endStream();
        });
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED))) {
            Message head = client.readHead();
            assertThat(client.readChunk()).isEqualTo(delta("one"));
            seen.countDown();
            assertThat(client.readBody(head, true).body()).isEqualTo("data: {\"half\":1}\n\n" + DONE);
        }
    }

    @Test
    void charactersSplitAcrossChunksSurviveAndHiddenReasoningIsCounted() throws Exception {
        serveA();
        String content = delta("\u4f60\u597d") + delta("\ud83d\ude00");
        a.plays(call -> {
            call.startStream();
            for (byte each : (content + USAGE_CHUNK + DONE).getBytes(UTF_8)) {
                call.send(new byte[] {each});
            }
            call.endStream();
        });
        Message reply = call(CHAT, HELLO_STREAMED);
        assertThat(a.lastCall().request.body()).contains("\"include_usage\":true");
        assertThat(reply.body()).isEqualTo(content + DONE);
        assertThat(recordOf(reply).at("/usage/output_tokens").asInt()).isEqualTo(5002);
        assertThat(recordOf(reply).at("/usage/estimated").asBoolean()).isFalse();

        String asking = HELLO_STREAMED.replace("\"model\"", "\"stream_options\":{\"include_usage\":true},\"model\"");
        assertThat(call(CHAT, asking).body()).isEqualTo(content + USAGE_CHUNK + DONE);
        assertThat(a.lastCall().request.body()).isEqualTo(asking);
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 300, 30_000})
    void aBurstOfEventsIsRelayedWholeAndItsEndIsStillRead(int events) throws Exception {
        serveA();
        String content =
                IntStream.range(0, events).mapToObj(i -> delta("word " + i)).collect(Collectors.joining());
        a.plays(call -> call.startStream().send(content + USAGE_CHUNK + DONE).endStream());
        Message reply = call(CHAT, HELLO_STREAMED);
        assertThat(reply.body().equals(content + DONE)).isTrue();
        assertThat(recordOf(reply).at("/usage/output_tokens").asInt()).isEqualTo(5002);
    }

    @Test
    void aBurstBehindALongOpeningStillGivesBothHalvesOfItsUsage() throws Exception {
        serve(channel(a, "anthropic", ""), "");
        String stream = event("ping", "\"pad\":\"" + "x".repeat(3000) + "\"")
                + event("message_start", "\"message\":{\"usage\":{\"input_tokens\":77,\"output_tokens\":1}}")
                + event("content_block_delta", "\"delta\":{\"type\":\"text_delta\",\"text\":\"a\"}")
                        .repeat(3000)
                + event("message_delta", "\"usage\":{\"output_tokens\":4321}")
                + event("message_stop", "\"x\":0");
        a.plays(call -> call.startStream().send(stream).endStream());
        // Later calls find the connection's read buffers grown.
        for (int i = 0; i < 3; i++) {
            Message reply = call("/v1/messages", HELLO_STREAMED);
            assertThat(reply.whole() && reply.body().equals(stream)).isTrue();
            assertThat(recordOf(reply).at("/usage/input_tokens").asInt()).isEqualTo(77);
            assertThat(recordOf(reply).at("/usage/output_tokens").asInt()).isEqualTo(4321);
        }
    }

    @Test
    void anEventPastTheLimitEndsItsStreamWithTheCause() throws Exception {
        serveA();
        a.plays(call -> call.startStream().send(delta("a") + "data: " + "x".repeat(33 << 20)));
        Message reply = call(CHAT, HELLO_STREAMED);
        assertThat(reply.whole()).isFalse();
        assertThat(reply.body()).startsWith(delta("a")).contains("an event larger than 33554432 bytes");
    }

    @Test
    void aGzippedStreamIsReadablePromptAndCounted() throws Exception {
        serveA();
        CountDownLatch seen = new CountDownLatch(1);
        a.plays(call -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            GZIPOutputStream gzip = new GZIPOutputStream(bytes, true);
            gzip.write(delta("one").getBytes(UTF_8));
            gzip.flush();
            call.startStream("Content-Encoding: gzip");
            for (byte each : bytes.toByteArray()) {
                call.send(new byte[] {each});
            }
            seen.await();
            bytes.reset();
            gzip.write((USAGE_CHUNK + DONE).getBytes(UTF_8));
            gzip.close();
            call.send(bytes.toByteArray()).endStream();
        });
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED))) {
            Message head = client.readHead();
            assertThat(head.header("content-encoding")).isNull();
            assertThat(client.readChunk()).isEqualTo(delta("one"));
            seen.countDown();
            assertThat(client.readBody(head, true).body()).isEqualTo(DONE);
            assertThat(recordOf(head).at("/usage/input_tokens").asInt()).isEqualTo(9);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStreamWithoutItsEndIsAnErrorAndIsNotReplayed(boolean cleanHttpEnd) throws Exception {
        serveBoth("");
        a.plays(call -> {
            call.startStream().send(delta("abcd").repeat(50) + "data: {\"cut");
            if (cleanHttpEnd) {
                call.endStream();
            }
            call.wire.close();
        });
        Message reply = call(CHAT, HELLO_STREAMED);
        assertThat(reply.whole()).isFalse();
        assertThat(reply.body())
                .startsWith(delta("abcd").repeat(50) + "data: {\"error\":")
                .doesNotContain("[DONE]", "cut\"");
        assertThat(b.calls()).isEmpty();
        JsonNode usage = recordOf(reply).get("usage");
        assertThat(usage.get("input_tokens").asInt()).isPositive();
        assertThat(usage.get("output_tokens").asInt()).isBetween(49, 51);
        assertThat(usage.get("estimated").asBoolean()).isTrue();
        for (String tokens : List.of("input_tokens", "output_tokens")) {
            assertThat(gateway.metric("headgate_" + tokens + "_total", '"' + nameOf(a) + '"'))
                    .isEqualTo(usage.get(tokens).asInt());
        }
    }

    @Test
    void eachDialectIsToldOfABreakInItsOwnEvents() throws Exception {
        serve(channel(a, "anthropic", "") + channel(b, "openai", ""), "");
        a.plays(call -> call.startStream()
                .send(event("content_block_delta", "\"delta\":{\"text\":\"a\"}"))
                .endStream());
        b.plays(call -> call.startStream()
                .send(event("response.output_text.delta", "\"delta\":\"a\""))
                .endStream());
        assertThat(call("/v1/messages", HELLO_STREAMED).body())
                .contains("event: error\ndata: {\"type\":\"error\",\"error\":{");
        assertThat(call("/v1/responses", RESPONSES).body()).contains("event: error\n", "event: response.failed\n");
    }

    @Test
    void aThrottleInsideAStreamFailsOverUnseenOrBecomesARealStatus() throws Exception {
        serveBoth("");
        String answer =
                CREATED + event("response.output_text.delta", "\"delta\":\"b\"") + event("response.completed", "");
        String azureOpening = CREATED + event("response.failed", "\"response\":{\"error\":null}");
        a.plays(call -> call.startStream().send(azureOpening).send(THROTTLED).endStream());
        b.plays(call -> call.startStream().send(answer).endStream());
        Message reply = call("/v1/responses", RESPONSES);
        assertThat(reply.body()).isEqualTo(answer);
        assertThat(reply.header("x-headgate-attempts")).isEqualTo("2");

        b.plays(call -> call.startStream().send(CREATED + THROTTLED).endStream());
        reply = call("/v1/responses", RESPONSES);
        assertThat(reply.status()).isEqualTo(429);
        assertThat(reply.header("retry-after")).isNotNull();
    }

    @Test
    void theCallersOwnMistakeInsideAStreamReachesItUntouched() throws Exception {
        serveBoth("");
        String failed = CREATED
                + event(
                        "response.failed",
                        "\"response\":{\"error\":{\"code\":\"context_length_exceeded\",\"message\":\"too long\"}}");
        a.plays(call -> call.startStream().send(failed).endStream());
        Message reply = call("/v1/responses", RESPONSES);
        assertThat(reply.body()).isEqualTo(failed);
        assertThat(reply.whole()).isTrue();
        assertThat(b.calls()).isEmpty();
    }

    @Test
    void keepAlivesAndEmptyDeltasDoNotPostponeTheFirstTokenTimeout() throws Exception {
        serve(channel(a, "openai", "timeouts: {first_token: 500ms}") + channel(b, "openai", ""), "");
        a.plays(call -> dawdle(call.startStream()));
        b.plays(call -> call.startStream().send(delta("b") + DONE).endStream());
        assertThat(call(CHAT, HELLO_STREAMED).body()).isEqualTo(delta("b") + DONE);
    }

    @Test
    void aPaddedReplyThatIsNoStreamOutlastsTheFirstTokenTimeout() throws Exception {
        serveA("timeouts: {first_token: 200ms}", "");
        a.plays(call -> {
            call.wire.write("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: "
                    + (1 + ScriptedProvider.COMPLETION.length()) + "\r\n\r\n\n");
            Thread.sleep(600);
            call.wire.write(ScriptedProvider.COMPLETION);
        });
        assertThat(call(CHAT, HELLO).body()).isEqualTo("\n" + ScriptedProvider.COMPLETION);
    }

    @Test
    void keepAlivesAndEmptyDeltasDoNotPostponeTheIdleTimeout() throws Exception {
        serveA("timeouts: {idle: 500ms}", "");
        a.plays(call -> dawdle(call.startStream().send(delta("a"))));
        assertThat(call(CHAT, HELLO_STREAMED).body()).contains("stalled");
    }

    private static void dawdle(ScriptedProvider.Call call) throws Exception {
        for (int i = 0; i < 2000; i++) {
            call.send(": keep-alive\n\n" + delta(""));
            Thread.sleep(50);
        }
    }

    @Test
    void aSlowReaderHoldsTheProviderBackAndStillGetsEverything() throws Exception {
        serveA("timeouts: {idle: 3s}", "");
        String piece = delta("x".repeat(50_000));
        AtomicInteger written = new AtomicInteger();
        a.plays(call -> {
            call.startStream();
            for (; written.get() < 1000; written.incrementAndGet()) {
                call.send(piece);
            }
            call.send(DONE).endStream();
        });
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED))) {
            Message head = client.readHead();
            // Past the idle timeout, which must not run while the gateway is the one pausing.
            await().during(Duration.ofSeconds(4)).until(written::get, pieces -> pieces < 500);
            Message reply = client.readBody(head, true);
            assertThat(reply.whole()).isTrue();
            assertThat(reply.rawBody().length()).isEqualTo(1000 * piece.length() + DONE.length());
        }
    }

    @Test
    void aClientThatLeavesClosesItsProviderCallAndFreesItsSlot() throws Exception {
        serveA("limits: {concurrency: 2}", "");
        for (int i = 0; i < 20; i++) {
            boolean midStream = i % 2 == 0;
            a.plays(call -> (midStream ? call.startStream().send(delta("a")) : call).hang());
            try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED))) {
                until(() -> a.running() == 1);
                if (midStream) {
                    client.readHead();
                }
            }
            until(() -> a.running() == 0);
        }
        a.plays(call -> call.json(200, ScriptedProvider.COMPLETION));
        assertThat(call(CHAT, HELLO).header("x-headgate-attempts")).isEqualTo("1");
        until(() -> gateway.usageLog().contains("\"cancelled\""));
    }

    @Test
    void optInCommentsKeepAWaitingStreamAliveAndFailoverStillWorks() throws Exception {
        serveBoth("keep_alive_interval: 100ms\n");
        CountDownLatch seen = new CountDownLatch(1);
        a.plays(call -> {
            seen.await();
            call.json(500, "{}");
        });
        b.plays(call -> call.startStream().send(delta("b") + DONE).endStream());
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED))) {
            Message head = client.readHead();
            assertThat(client.readChunk()).isEqualTo(": keep-alive\n\n");
            seen.countDown();
            assertThat(client.readBody(head, true).body().replace(": keep-alive\n\n", ""))
                    .isEqualTo(delta("b") + DONE);
        }
    }

    @Test
    void optInCommentsKeepAQueuedStreamAliveUntilItsTurn() throws Exception {
        serveA("limits: {concurrency: 1}", "keep_alive_interval: 100ms\nclasses: {interactive: {max_wait: 1m}}\n");
        try (RawHttp slotHolder = takeTheOnlySlot();
                RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED))) {
            Message head = client.readHead();
            assertThat(client.readChunk() + client.readChunk()).isEqualTo(": keep-alive\n\n".repeat(2));
            assertThat(queued()).isEqualTo(1);
            a.plays(call -> call.startStream().send(delta("a") + DONE).endStream());
            slotHolder.reset();
            assertThat(client.readBody(head, true).body().replace(": keep-alive\n\n", ""))
                    .isEqualTo(delta("a") + DONE);
        }
    }

    @Test
    void aShedAfterTheFirstCommentIsAnErrorEvent() throws Exception {
        serveA("limits: {concurrency: 1}", "keep_alive_interval: 100ms\n");
        try (RawHttp _ = takeTheOnlySlot()) {
            Message reply = call(CHAT, HELLO_STREAMED, "x-headgate-max-wait: 2s");
            assertThat(reply.status()).isEqualTo(200);
            assertThat(reply.body()).startsWith(": keep-alive\n\n").contains("data: {\"error\":", "wait_timeout");
            assertThat(reply.whole()).isFalse();
        }
    }

    private RawHttp takeTheOnlySlot() throws IOException {
        a.plays(ScriptedProvider.Call::hang);
        RawHttp client = connect().write(RawHttp.post(CHAT, HELLO));
        until(() -> a.running() == 1);
        return client;
    }
}
