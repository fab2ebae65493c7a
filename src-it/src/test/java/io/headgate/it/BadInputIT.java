package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.delta;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.github.luben.zstd.Zstd;
import io.headgate.it.RawHttp.Message;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Input that would cost far more than its size, or that a provider would read differently, on a small heap. */
class BadInputIT extends ScriptedScenario {
    private static final String KEY = "Authorization: Bearer web-key-0123456789";

    @Override
    String[] jvmOptions() {
        return new String[] {"-Xmx200m", "-Xss512k", "-XX:+ExitOnOutOfMemoryError"};
    }

    private void serveAClient(String channels) throws IOException {
        serve(channels, "clients: [{name: web, key: web-key-0123456789, models: [m], max_tokens: 50}]\n");
    }

    @BeforeEach
    void serveOneChannel() throws IOException {
        serveAClient(channel(a, "openai", ""));
    }

    @Test
    void thousandsOfTinyHeadersAreRefusedBeforeTheirEnd() throws Exception {
        try (RawHttp client = connect().write("GET /healthz HTTP/1.1\r\n" + "a:b\r\n".repeat(6000))) {
            assertRefused(client.readResponse(), 431, "headers_too_large");
        }
    }

    @Test
    void aBodyThatMemoryCouldNeverHoldIsNotWorthARetry() throws Exception {
        serve(channel(a, "openai", ""), "max_body_size: 512MB\n");
        String head = RawHttp.post(CHAT, "").replace("Length: 0", "Length: " + (200 << 20));
        try (RawHttp client = connect().write(head)) {
            assertRefused(client.readResponse(), 413, "body_too_large");
        }
    }

    @Test
    void aRunOfEmptyGzipMembersKeepsNoMemory() throws Exception {
        String body = Gzip.of(" ".repeat(1 << 20)) + Gzip.of("").repeat(50_000);
        String head =
                RawHttp.post(CHAT, "", KEY, "Content-Encoding: gzip").replace("Length: 0", "Length: " + body.length());
        try (RawHttp client = connect().write(head + body)) {
            assertRefused(client.readResponse(), 400, "bad_request");
        }
    }

    @Test
    void aBodyCutAtAnyByteGetsA400() throws Exception {
        String body =
                "{\"model\":\"m\",\"stream\":false,\"max_tokens\":10,\"input\":[\"a\",1,{\"b\":\"c\",\"d\":null}]}";
        for (int length = 0; length < body.length(); length++) {
            assertRefused(call(CHAT, body.substring(0, length), KEY), 400, "bad_request");
        }
    }

    @Test
    void hugeUnfinishedEventsCostTheirOwnCallsAndNotTheProcess() throws Exception {
        byte[] megabyte = "x".repeat(1 << 20).getBytes(UTF_8);
        CountDownLatch written = new CountDownLatch(10);
        a.plays(call -> {
            try {
                call.startStream().send(delta("a") + "data: ");
                for (int i = 0; i < 30; i++) {
                    call.send(megabyte);
                }
            } finally {
                written.countDown();
            }
            written.await();
            call.wire.close();
        });
        List<CompletableFuture<Message>> replies = Stream.generate(() -> callAsync(CHAT, HELLO_STREAMED, KEY))
                .limit(10)
                .toList();
        assertThat(replies).allSatisfy(reply -> assertThat(reply.join().body()).contains("\"code\":\"memory_full\""));
        assertThat(get("/healthz").status()).isEqualTo(200);
    }

    @Test
    void aBodyThatDoesNotFitBesideOthersIsWorthARetry() throws Exception {
        serveA("", "max_body_size: 4MB\nqueue: {max_bytes: 4MB}\n");
        a.plays(ScriptedProvider.Call::hang);
        String body = HELLO.replace("hi", "x".repeat(3_700_000));
        String head = RawHttp.post(CHAT, "").replace("Length: 0", "Length: " + body.length());
        try (RawHttp _ = connect().write(head + body);
                RawHttp _ = connect().write(head + body);
                RawHttp late = connect()) {
            until(() -> a.running() == 2);
            Message reply = late.write(head).readResponse();
            assertRefused(reply, 503, "memory_full");
            assertThat(reply.header("retry-after")).isNotNull();
        }
    }

    @Test
    void aReplyWithTooManyHeadersIsRefusedByName() throws Exception {
        serveA("", "retries: {max_attempts: 1}\n");
        String[] headers = Collections.nCopies(257, "x-a: 1").toArray(String[]::new);
        a.plays(call -> call.reply(200, "application/json", new byte[] {'{', '}'}, headers));
        Message reply = call(CHAT, HELLO);
        assertThat(reply.status()).isEqualTo(502);
        assertThat(reply.body()).contains("more than 256 headers");
    }

    @Test
    void anUnfinishedEventShowsInTheReplyMemoryGauge() throws Exception {
        a.plays(call -> call.startStream().send("data: " + "x".repeat(100_000)).hang());
        try (RawHttp _ = connect().write(RawHttp.post(CHAT, HELLO_STREAMED, KEY))) {
            until(() -> gateway.metric("headgate_held_reply_bytes") > 90_000);
            assertThat(gateway.metric("headgate_held_reply_limit_bytes"))
                    .isCloseTo(gateway.metric("headgate_jvm_heap_max_bytes") / 8, withinPercentage(5));
        }
    }

    @Test
    void aThirdFullZstdWindowFindsNoRoomInTheReplyMemory() throws Exception {
        byte[] events = Zstd.compress(
                ScriptedProvider.delta("x".repeat(1000)).repeat(10_000).getBytes(UTF_8));
        a.plays(call -> call.startStream("Content-Encoding: zstd").send(events).hang());
        try (RawHttp first = connect();
                RawHttp second = connect()) {
            for (RawHttp client : List.of(first, second)) {
                client.write(RawHttp.post(CHAT, HELLO_STREAMED, KEY)).readHead();
                for (int read = 0; read < 9 << 20; ) {
                    read += client.readChunk().length();
                }
            }
            String third = call(CHAT, HELLO_STREAMED, KEY).body();
            assertThat(third.substring(third.length() - 500)).contains("memory_full");
        }
    }

    @Test
    void anUploadThatHasSentOneByteHoldsLittleMemory() throws Exception {
        try (RawHttp client = connect()) {
            client.write(RawHttp.post(CHAT, "{", KEY).replace("Length: 1", "Length: 50000000"));
            until(() -> gateway.metric("headgate_buffered_bytes") > 0);
            assertThat(gateway.metric("headgate_buffered_bytes")).isLessThanOrEqualTo(16 << 10);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"max_output_tokens\":1",
                "\"max_tokens\":1,\"max_completion_tokens\":\"9999\"",
                "\"max_tokens\":1,\"max_completion_tokens\":-1"
            })
    void noSpellingOfACapGetsPastTheOperators(String caps) throws Exception {
        call(CHAT, "{\"model\":\"m\"," + caps + "}", KEY);
        assertThat(a.lastCall().request.body()).contains("\"max_completion_tokens\":50");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--b\r\nContent-Disposition: form-data; x=\"; name=y\"; name=\"model\"",
                "--b\r\nContent-Disposition: form-data; name=\"y\"; name=\"model\"",
                "--b\r\nContent-Disposition: form-data; name=\"y\"; name*=UTF-8''model",
                "--b\r\nContent-Disposition: form-data; name=\"mod\\el\"",
                "--b\r\nContent-Disposition: form-data; name=\"y\"\r\nContent-Disposition: form-data; name=\"model\"",
                "--b--junk\r\n--b\r\nContent-Disposition: form-data; name=\"model\""
            })
    void aSecondModelCannotHideInAForm(String partHead) throws Exception {
        String form = "--b\r\nContent-Disposition: form-data; name=\"model\"\r\n\r\nm\r\n" + partHead
                + "\r\n\r\nforbidden\r\n--b--\r\n";
        Message reply = call("/v1/audio/transcriptions", form, KEY, "Content-Type: multipart/form-data; boundary=b");
        assertRefused(reply, 400, "bad_request");
    }

    @Test
    void keysInTheUrlAndInExtraHeadersAreMaskedWhenEchoed() throws Exception {
        serveAClient(channel(a, "openai", "headers: {x-auth: 'Bearer header/secret='}")
                .replace("/v1'", "/v1?key=query-secret'"));
        a.plays(call -> call.json(
                400,
                error("invalid_request_error", "x", call.request.firstLine() + " header/secret= header\\/secret=")));
        assertThat(call(CHAT, HELLO, KEY).body()).contains("POST /v1/chat").doesNotContain("secret");
    }

    @Test
    void anIdInAToolsInputDoesNotPinTheCall() throws Exception {
        serveAClient(channel(a, "anthropic", "") + channel(b, "anthropic", ""));
        a.close();
        String history = """
                {"model":"m","messages":[{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"read",\
                "input":{"id":"42"}},{"type":"tool_use","id":"u","name":"read","input":{"file_id":"7"}}]}]}""";
        assertThat(call("/v1/messages", history, KEY).body()).isEqualTo(ScriptedProvider.COMPLETION);
    }
}
