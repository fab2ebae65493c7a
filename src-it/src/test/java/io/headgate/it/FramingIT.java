package io.headgate.it;

import static io.headgate.it.ScriptedProvider.COMPLETION;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.RawHttp.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramingIT extends ScriptedScenario {
    private static final String START = "POST " + CHAT + " HTTP/1.1\r\nHost: localhost\r\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
                "Content-Length: 2\r\nContent-Length: 3\r\n\r\n{} ",
                "Content-Length: -2\r\n\r\n{}",
                "Content-Length : 2\r\n\r\n{}",
                "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
                "Transfer-Encoding: chunked\r\n\r\nzz\r\n{}\r\n0\r\n\r\n",
                "Host: second\r\nContent-Length: 0\r\n\r\n"
            })
    void ambiguousFramingIsRefusedAndNothingAfterItIsRead(String rest) throws Exception {
        serveA();
        try (RawHttp client = connect().write(START + rest + RawHttp.post(CHAT, HELLO))) {
            assertRefused(client.readResponse(), 400, "bad_request");
            assertThat(client.readResponse()).isNull();
        }
        assertThat(a.calls()).isEmpty();
    }

    @Test
    void aPipelinedRequestIsDroppedAndTheFirstIsAnswered() throws Exception {
        serveA();
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO).repeat(3))) {
            Message first = client.readResponse();
            assertThat(first.body()).isEqualTo(COMPLETION);
            assertThat(first.header("connection")).isEqualTo("close");
            assertThat(client.readResponse()).isNull();
        }
        assertThat(a.calls()).hasSize(1);
    }

    @Test
    void continueIsSentOnlyToAKnownClient() throws Exception {
        serveA("", "clients:\n  - {name: web, key: web-key-0123456789}\n");
        String head =
                START + "Expect: 100-continue\r\nContent-Length: " + HELLO.length() + "\r\nAuthorization: Bearer ";
        try (RawHttp client = connect().write(head + "web-key-0123456789\r\n\r\n")) {
            assertThat(client.readHead().status()).isEqualTo(100);
            assertThat(client.write(HELLO).readResponse().body()).isEqualTo(COMPLETION);
            assertThat(a.lastCall().request.header("expect")).isNull();
        }
        try (RawHttp client = connect().write(head + "wrong\r\n\r\n")) {
            assertRefused(client.readResponse(), 401, "invalid_api_key");
        }
    }

    @Test
    void http10GetsAStreamWithoutChunks() throws Exception {
        serveA();
        a.plays(call ->
                call.startStream().send(ScriptedProvider.delta("a") + DONE).endStream());
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO_STREAMED).replace("HTTP/1.1", "HTTP/1.0"))) {
            Message reply = client.readResponse();
            assertThat(reply.header("transfer-encoding")).isNull();
            assertThat(reply.body()).isEqualTo(ScriptedProvider.delta("a") + DONE);
        }
    }

    @Test
    void inputPastALimitIsRefusedBeforeItHasAllArrived() throws Exception {
        serveA("", "max_body_size: 1MB\n");
        try (RawHttp client = connect().write(START + "Content-Length: 99999999999\r\n\r\n")) {
            assertRefused(client.readResponse(), 413, "body_too_large");
        }
        try (RawHttp client =
                connect().write(START + "Transfer-Encoding: chunked\r\n\r\n200000\r\n" + " ".repeat(2 << 20))) {
            assertRefused(client.readResponse(), 413, "body_too_large");
        }
        assertRefused(call(CHAT, HELLO, "X-Big: " + "x".repeat(70_000)), 431, "headers_too_large");
        assertRefused(call(CHAT + "?" + "x".repeat(20_000), HELLO), 414, "url_too_long");
        try (RawHttp client = connect().write(START + "Transfer-Encoding: chunked\r\n\r\n2;" + "x".repeat(20_000))) {
            Message reply = client.readResponse();
            assertRefused(reply, 400, "bad_request");
            assertThat(reply.body()).contains("size line is longer than 16384 bytes");
        }
    }

    @Test
    void aBodyOfSixtyFourMegabytesPassesWholeAndOneByteMoreDoesNot() throws Exception {
        serveA();
        String body = HELLO.replace("hi", "x".repeat((64 << 20) - HELLO.length() + "hi".length()));
        assertThat(call(CHAT, body).status()).isEqualTo(200);
        assertThat(a.lastCall().request.rawBody().equals(body)).isTrue();
        try (RawHttp client = connect().write(START + "Content-Length: " + (body.length() + 1) + "\r\n\r\n")) {
            assertRefused(client.readResponse(), 413, "body_too_large");
        }
    }

    @Test
    void anotherVersionOfHttpGets505() throws Exception {
        try (RawHttp client = connect().write("GET /healthz HTTP/2.0\r\nHost: localhost\r\n\r\n")) {
            assertRefused(client.readResponse(), 505, "bad_request");
        }
    }

    @Test
    void theConnectionOutlivesARefusalAndAHeadRequest() throws Exception {
        serveA();
        try (RawHttp client = connect()) {
            assertRefused(client.write(RawHttp.post("/v1/nothing", HELLO)).readResponse(), 404, "unknown_path");
            assertThat(client.write("HEAD /api/hello HTTP/1.1\r\nHost: localhost\r\n\r\n")
                            .readHead()
                            .status())
                    .isEqualTo(404);
            assertRefused(
                    client.write(RawHttp.post(CHAT, "{\"model\":\"m\",\"model\":\"n\"}"))
                            .readResponse(),
                    400,
                    "bad_request");
            assertThat(client.write(RawHttp.post(CHAT, HELLO)).readResponse().body())
                    .isEqualTo(COMPLETION);
        }
    }

    @Test
    void aFormWithTwoContentTypesIsRefused() throws Exception {
        serveA("", "");
        Message reply = call(
                "/v1/images/edits",
                HELLO,
                "Content-Type: application/json",
                "Content-Type: multipart/form-data; boundary=b");

        assertThat(reply.body()).contains("two Content-Type headers");
    }

    @Test
    void hopByHopAndCallerOnlyHeadersStopAtTheGateway() throws Exception {
        serveA("headers: {x-team: blue}", "");
        a.plays(call -> call.json(
                200,
                COMPLETION,
                "Set-Cookie: s=1",
                "X-Request-Id: req_9",
                "X-Headgate-Channel: fake",
                "Access-Control-Max-Age: 9"));
        Message reply = call(
                CHAT + "?beta=true&x=%20",
                HELLO,
                "Connection: keep-alive",
                "Connection: keep-alive, X-Hop",
                "X-Forwarded-Access-Token: user",
                "CF-Access-Jwt-Assertion: user",
                "CF-Connecting-IP: 192.0.2.1",
                "X-Hop: 1",
                "Authorization: Bearer caller",
                "X-Api-Key: caller",
                "Api-Key: caller",
                "OpenAI-Organization: caller",
                "X-Team: caller",
                "X-Headgate-Class: batch",
                "Anthropic-Beta: one,two",
                "Traceparent: 00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01");

        Message sent = a.lastCall().request;
        assertThat(sent.firstLine()).isEqualTo("POST " + CHAT + "?beta=true&x=%20 HTTP/1.1");
        assertThat(sent.headers())
                .containsOnlyKeys(
                        "host",
                        "authorization",
                        "accept-encoding",
                        "content-length",
                        "x-team",
                        "anthropic-beta",
                        "traceparent")
                .containsEntry("authorization", "Bearer " + PROVIDER_KEY)
                .containsEntry("x-team", "blue");
        assertThat(reply.headers())
                .doesNotContainKey("set-cookie")
                .containsEntry("x-provider-request-id", "req_9")
                .containsEntry("x-headgate-channel", nameOf(a));
    }

    @Test
    void aWebPageNeedsItsOriginListed() throws Exception {
        serveA("", "cors_origins: ['https://app.test']\n");
        assertRefused(call(CHAT, HELLO, "Origin: https://evil.test"), 403, "origin_not_allowed");
        try (RawHttp client = connect().write(RawHttp.post(CHAT, HELLO).replace("localhost", "rebound.test"))) {
            assertRefused(client.readResponse(), 403, "origin_not_allowed");
        }
        assertThat(a.calls()).isEmpty();
        assertThat(call(CHAT, HELLO, "Origin: https://app.test").header("access-control-allow-origin"))
                .isEqualTo("https://app.test");
        try (RawHttp client = connect()
                .write("OPTIONS " + CHAT + " HTTP/1.1\r\nHost: localhost\r\nOrigin: https://app.test\r\n\r\n")) {
            assertThat(client.readHead().header("access-control-allow-methods")).contains("POST");
        }
    }

    @Test
    void aWebSocketUpgradeGets426() throws Exception {
        try (RawHttp client = connect()
                .write(
                        "GET /v1/responses HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")) {
            assertRefused(client.readResponse(), 426, "websocket_unsupported");
        }
    }

    @Test
    void connectionsPastTheLimitGetA503AndHealthStillAnswers() throws Exception {
        serveA("", "max_connections: 1\n");
        try (RawHttp first = connect();
                RawHttp probe = connect()) {
            first.write("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n").readResponse();
            assertThat(probe.write("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
                            .readResponse()
                            .status())
                    .isEqualTo(200);
            assertRefused(call(CHAT, HELLO), 503, "too_many_connections");
        }
    }
}
