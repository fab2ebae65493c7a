package io.headgate.it;

import static io.headgate.it.ScriptedProvider.COMPLETION;
import static io.headgate.it.ScriptedProvider.delta;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdOutputStream;
import io.headgate.it.RawHttp.Message;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies that are compressed, or uploaded in chunks. */
class BodyEncodingsIT extends ScriptedScenario {
    private static byte[] compress(String encoding, String text) throws IOException {
        byte[] plain = text.getBytes(UTF_8);
        if (encoding.equals("zstd")) {
            return Zstd.compress(plain);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out =
                encoding.equals("gzip") ? new GZIPOutputStream(bytes) : new DeflaterOutputStream(bytes)) {
            out.write(plain);
        }
        return bytes.toByteArray();
    }

    private static byte[] zstd(String text, int windowLog) throws IOException {
        ByteArrayOutputStream frame = new ByteArrayOutputStream();
        try (OutputStream out = new ZstdOutputStream(frame).setLong(windowLog)) {
            out.write(text.getBytes(UTF_8));
        }
        return frame.toByteArray();
    }

    /** Each character of {@code body} is one byte. The chunks are small, so that they split every token of it. */
    private Message postChunked(String path, String header, String body) throws IOException {
        StringBuilder request = new StringBuilder("POST " + path
                + " HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n" + header + "\r\n\r\n");
        for (int start = 0; start < body.length(); start += 7) {
            String chunk = body.substring(start, Math.min(body.length(), start + 7));
            request.append(chunk.length()).append("\r\n").append(chunk).append("\r\n");
        }
        try (RawHttp client = connect()) {
            return client.write(request + "0\r\n\r\n").readResponse();
        }
    }

    private Message postEncoded(String encoding, byte[] body) throws IOException {
        return postChunked(CHAT, "Content-Encoding: " + encoding, new String(body, ISO_8859_1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd"})
    void aCompressedRequestIsReadAliasedAndSentPlain(String encoding) throws Exception {
        serveA("models: {m: real}", "");
        assertThat(postEncoded(encoding, compress(encoding, HELLO)).body()).isEqualTo(COMPLETION);
        assertThat(a.lastCall().request.body()).isEqualTo(HELLO.replace("\"m\"", "\"real\""));
        assertThat(a.lastCall().request.headers()).doesNotContainKey("content-encoding");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd"})
    void aCompressedRequestThatIsCutOrGrowsPastTheLimitIsRefused(String encoding) throws Exception {
        serveA("", "max_body_size: 100KB\n");
        byte[] whole = compress(encoding, HELLO);
        assertRefused(postEncoded(encoding, Arrays.copyOf(whole, whole.length - 6)), 400, "bad_request");
        assertRefused(
                postEncoded(encoding, compress(encoding, HELLO.replace("hi", "x".repeat(200_000)))),
                413,
                "body_too_large");
        assertThat(a.calls()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"23, 200", "24, 400"})
    void aRequestsZstdWindowMayBe8Megabytes(int windowLog, int status) throws Exception {
        serveA();
        assertThat(postEncoded("zstd", zstd(HELLO, windowLog)).status()).isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({"23, 200", "24, 502"})
    void aReplysZstdWindowMayBe8Megabytes(int windowLog, int status) throws Exception {
        a.plays(call -> call.reply(200, "application/json", zstd(COMPLETION, windowLog), "Content-Encoding: zstd"));
        serveA();
        assertThat(call(CHAT, HELLO).status()).isEqualTo(status);
    }

    @Test
    void aZstdWindowIsChargedToTheReplyMemory() throws Exception {
        byte[] events = zstd(delta("x".repeat(1000)).repeat(10_000), 23);
        a.plays(call -> call.startStream("Content-Encoding: zstd").send(events).hang());
        serveA();
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED))) {
            client.readHead();
            for (int read = 0; read < 9 << 20; ) {
                read += client.readChunk().length();
            }
            assertThat(gateway.metric("headgate_held_reply_bytes")).isCloseTo(8 << 20, withinPercentage(1));
        }
        GatewayProcess.until(() -> gateway.metric("headgate_held_reply_bytes") == 0);
    }

    @Test
    void anUnknownRequestEncodingIsNamed() throws Exception {
        serveA();
        assertRefused(call(CHAT, HELLO, "Content-Encoding: br"), 415, "unsupported_encoding");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "deflate", "zstd"})
    void aCompressedReplyIsReadableAndCounted(String encoding) throws Exception {
        a.plays(call ->
                call.reply(200, "application/json", compress(encoding, COMPLETION), "Content-Encoding: " + encoding));
        serveA();
        Message reply = call(CHAT, HELLO, "Accept-Encoding: gzip, deflate");
        assertThat(reply.body()).isEqualTo(COMPLETION);
        assertThat(reply.headers()).doesNotContainKey("content-encoding");
        assertThat(recordOf(reply).at("/usage/output_tokens").asInt()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd"})
    void aReplyPassesWholeHoweverFarOneReadInflates(String encoding) throws Exception {
        String stream = delta("x".repeat(1 << 20)).repeat(40) + DONE;
        byte[] bomb = compress(encoding, stream);
        a.plays(call -> call.reply(200, "text/event-stream", bomb, "Content-Encoding: " + encoding));
        serveA();
        assertThat(call(CHAT, HELLO_STREAMED).rawBody().equals(stream)).isTrue();
    }

    @Test
    void aCompressedStreamOfManyReadsPassesWhole() throws Exception {
        String stream =
                IntStream.range(0, 200_000).mapToObj(i -> delta("w" + i % 5000)).collect(joining("", "", DONE));
        byte[] compressed = compress("gzip", stream);
        a.plays(call -> call.reply(200, "text/event-stream", compressed, "Content-Encoding: gzip"));
        serveA();
        assertThat(stream.length()).isGreaterThan(24 << 20);
        assertThat(call(CHAT, HELLO_STREAMED).rawBody().equals(stream)).isTrue();
    }

    @Test
    void aCompressedErrorIsReadableToo() throws Exception {
        String error = error("invalid_request_error", "bad_tool", "No such tool.");
        a.plays(call -> call.reply(400, "application/json", compress("gzip", error), "Content-Encoding: gzip"));
        serveA();
        assertThat(call(CHAT, HELLO).body()).isEqualTo(error);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v1/audio/transcriptions", "/v1/images/edits"})
    void aChunkedUploadWithItsModelAfterTheFileIsRoutedAliasedAndFailedOver(String path) throws Exception {
        String form = """
                --edge\r
                Content-Disposition: form-data; name="file"; filename="model"\r
                \r
                \0\377\r
                --edg\r
                Content-Disposition: form-data; name="model"\r
                \r
                decoy\r
                --edge\r
                Content-Disposition: form-data; name="model"\r
                \r
                %s\r
                --edge--\r
                """;
        a.plays(call -> call.json(500, "{}"));
        b.plays(call -> call.json(200, "{\"text\":\"hello\"}"));
        serve(channel(a, "openai", "models: {m: first}") + channel(b, "openai", "models: {m: second}"), "");

        Message reply = postChunked(path, "Content-Type: multipart/form-data; boundary=edge", form.formatted("m"));
        assertThat(reply.body()).isEqualTo("{\"text\":\"hello\"}");
        assertThat(a.lastCall().request.rawBody()).isEqualTo(form.formatted("first"));
        assertThat(b.lastCall().request.rawBody()).isEqualTo(form.formatted("second"));
    }
}
