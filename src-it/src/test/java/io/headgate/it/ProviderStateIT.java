package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.COMPLETION;
import static io.headgate.it.ScriptedProvider.event;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.RawHttp.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ProviderStateIT extends ScriptedScenario {
    private static final String RESPONSES = "/v1/responses";
    private static final String WEB = "Authorization: Bearer web-key-0123456789";
    private static final String JOB = "Authorization: Bearer job-key-0123456789";
    private static final String ENCRYPTED = "gAAAA" + "x".repeat(2000);
    private static final String CLIENTS = """
            clients:
              - {name: web, key: web-key-0123456789}
              - name: job
                key: job-key-0123456789
            """;

    private void serveTwoClients() throws IOException {
        serveBoth(CLIENTS + "    resources_channel: " + nameOf(b) + "\n");
    }

    /** Has B, which is not the preferred channel, make a response for the web client. */
    private void firstTurnOnB() throws IOException {
        serveTwoClients();
        b.plays(call -> call.json(200, """
                {"id":"resp_1","output":[{"id":"rs_1","encrypted_content":"%s"},{"id":"msg_1"}],\
                "usage":{"input_tokens":7000,"output_tokens":500}}""".formatted(ENCRYPTED)));
        gateway.admin("POST", "/admin/channels/" + nameOf(a) + "/drain");
        call(RESPONSES, "{\"model\":\"m\",\"input\":\"hi\"}", WEB);
        gateway.admin("POST", "/admin/channels/" + nameOf(a) + "/resume");
    }

    static Stream<String> followUps() {
        return Stream.of(
                        "\"previous_response_id\":\"resp_1\"",
                        "\"input\":[{\"type\":\"item_reference\",\"id\":\"msg_1\"}]",
                        "\"input\":[{\"type\":\"image_generation_call\",\"id\":\"msg_1\"}]",
                        "\"input\":[{\"type\":\"reasoning\",\"encrypted_content\":\"" + ENCRYPTED + "\"}]")
                .map(field -> "{\"model\":\"m\"," + field + "}");
    }

    @ParameterizedTest
    @MethodSource("followUps")
    void aFollowUpReturnsToItsAccountAndOnlyForItsClient(String followUp) throws Exception {
        firstTurnOnB();
        assertThat(call(RESPONSES, followUp, WEB).header("x-headgate-channel")).isEqualTo(nameOf(b));
        assertRefused(call(RESPONSES, followUp, JOB), 404, "state_not_found");

        b.plays(call -> call.json(429, "{}", "Retry-After: 50"));
        assertThat(call(RESPONSES, followUp, WEB).status()).isEqualTo(429);
        assertThat(a.calls()).isEmpty();
    }

    @Test
    void aCallCannotReferToItemsOfTwoAccounts() throws Exception {
        firstTurnOnB();
        a.plays(call -> call.json(200, "{\"id\":\"resp_on_a\",\"usage\":{\"input_tokens\":1}}"));
        call(RESPONSES, "{\"model\":\"m\"}", WEB);
        String both = """
                {"model":"m","previous_response_id":"resp_on_a","input":[{"type":"item_reference","id":"msg_1"}]}""";
        assertRefused(call(RESPONSES, both, WEB), 400, "state_conflict");
    }

    @Test
    void aFollowUpWhoseAccountWasRemovedGets410() throws Exception {
        firstTurnOnB();
        serveA("", CLIENTS);
        assertRefused(
                call(RESPONSES, "{\"model\":\"m\",\"previous_response_id\":\"resp_1\"}", WEB), 410, "account_gone");
    }

    @Test
    void reasoningInTheMiddleOfABurstIsStillOwned() throws Exception {
        serveTwoClients();
        String words = event("response.output_text.delta", "\"delta\":\"word\"").repeat(150);
        // Later calls find the connection's read buffers grown.
        for (int turn = 0; turn < 4; turn++) {
            String item = "{\"type\":\"reasoning\",\"encrypted_content\":\"" + turn + ENCRYPTED + "\"}";
            String stream = event("response.created", "\"response\":{\"id\":\"resp_" + turn + "\"}")
                    + event("response.output_item.done", "\"item\":{\"id\":\"rs_" + turn + "\"}")
                    + event("response.content_part.added", "")
                    + words
                    + event("response.output_item.done", "\"item\":" + item)
                    + words
                    + event("response.completed", "\"response\":{\"usage\":{\"output_tokens\":4321}}");
            a.plays(call -> call.startStream().send(stream).endStream());

            Message reply = call(RESPONSES, "{\"model\":\"m\",\"stream\":true,\"input\":\"hi\"}", WEB);

            assertThat(reply.whole() && reply.body().equals(stream)).isTrue();
            assertThat(recordOf(reply).at("/usage/output_tokens").asInt()).isEqualTo(4321);
            assertRefused(call(RESPONSES, "{\"model\":\"m\",\"input\":[" + item + "]}", JOB), 404, "state_not_found");
        }
    }

    @Test
    void ownersSurviveAKillAndAFollowUpCostsItsHistory() throws Exception {
        firstTurnOnB();
        Path owners = gateway.dataDir().resolve("owners-" + gateway.port() + ".jsonl");
        until(() -> Files.exists(owners) && Files.readString(owners).contains(nameOf(b) + "\",\"web\",7500"));
        gateway.kill();
        gateway.launch();

        Message reply = call(RESPONSES, "{\"model\":\"m\",\"previous_response_id\":\"resp_1\"}", WEB);
        assertThat(reply.header("x-headgate-channel")).isEqualTo(nameOf(b));
        assertThat(recordOf(reply).at("/estimate/prompt_tokens").asInt()).isEqualTo(7500);
    }

    @Test
    void aStoredResponseIsReadFromItsAccountByItsClientAlone() throws Exception {
        firstTurnOnB();
        assertThat(get("/v1/responses/resp_1/input_items?limit=2", WEB).status())
                .isEqualTo(200);
        assertThat(b.lastCall().request.firstLine()).startsWith("GET /v1/responses/resp_1/input_items?limit=2 ");
        assertThat(get("/v1/responses/resp_1", JOB).status()).isEqualTo(404);
        assertThat(get("/v1/responses/resp_elsewhere", WEB).status()).isEqualTo(404);
    }

    @Test
    void storedResourcesAreOnlyForAClientThatWasGivenAChannel() throws Exception {
        serveTwoClients();
        assertRefused(call("/v1/batches", "{}", WEB), 403, "resources_not_allowed");
        assertThat(call("/v1/batches", "{}", JOB).header("x-headgate-channel")).isEqualTo(nameOf(b));
        assertRefused(call("/v1/organization/projects", "{}", JOB), 404, "unknown_path");
    }

    @ParameterizedTest
    @CsvSource({
        "/v1/vector_stores, vs_new, 404",
        "/v1/vector_stores/vs_1, vs_1, 200",
        "/v1/vector_stores/vs_1/files, file_1, 200"
    })
    void onlyCreatingAResourceMakesItAClientsOwn(String path, String id, int statusForOthers) throws Exception {
        serveTwoClients();
        b.plays(call -> call.json(200, "{\"id\":\"" + id + "\"}"));
        call(path, "{}", JOB);
        String search = "{\"model\":\"m\",\"tools\":[{\"vector_store_ids\":[\"" + id + "\"]}]}";
        assertThat(call(RESPONSES, search, WEB).status()).isEqualTo(statusForOthers);
    }

    @Test
    void anIdThatOllamaGivesTwiceBelongsToNobody() throws Exception {
        serve(channel(a, "ollama", "") + channel(b, "ollama", ""), CLIENTS);
        a.plays(call ->
                call.json(200, "{\"id\":\"resp_7\",\"output\":[{\"id\":\"rs_7\"}],\"usage\":{\"input_tokens\":1}}"));
        call(RESPONSES, "{\"model\":\"m\"}", WEB);
        call(RESPONSES, "{\"model\":\"m\"}", JOB);
        gateway.admin("POST", "/admin/channels/" + nameOf(a) + "/drain");

        Message reply = call(RESPONSES, "{\"model\":\"m\",\"input\":[{\"type\":\"reasoning\",\"id\":\"rs_7\"}]}", WEB);

        assertThat(reply.header("x-headgate-channel")).as(reply.body()).isEqualTo(nameOf(b));
    }

    @Test
    void ollamasItemsAreNotSentToAProviderThatWouldLookThemUp() throws Exception {
        serve(channel(a, "openai", "") + channel(b, "ollama", ""), CLIENTS);
        b.plays(call -> call.json(200, "{\"output\":[{\"id\":\"rs_8\"}],\"usage\":{\"input_tokens\":1}}"));
        gateway.admin("POST", "/admin/channels/" + nameOf(a) + "/drain");
        call(RESPONSES, "{\"model\":\"m\"}", WEB);
        gateway.admin("POST", "/admin/channels/" + nameOf(a) + "/resume");

        Message reply = call(RESPONSES, "{\"model\":\"m\",\"input\":[{\"type\":\"reasoning\",\"id\":\"rs_8\"}]}", WEB);

        assertThat(reply.header("x-headgate-channel")).isEqualTo(nameOf(b));
    }

    @Test
    void anUploadSentAgainUnderANewBoundaryIsARepeat() throws Exception {
        serveTwoClients();
        for (String boundary : List.of("one", "two")) {
            String form = "--%1$s\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\ntext\r\n--%1$s--\r\n"
                    .formatted(boundary);
            String type = "Content-Type: multipart/form-data; boundary=" + boundary;
            assertThat(call("/v1/files", form, JOB, type, "Idempotency-Key: upload")
                            .status())
                    .isEqualTo(200);
        }
        assertThat(b.calls()).hasSize(1);
    }

    @Test
    void aConversationStaysOnOneChannel() throws Exception {
        serve(channel(a, "openai", "") + channel(b, "openai", "").replace("priority: 2", "priority: 1"), "");
        Set<String> all = new HashSet<>();
        for (int session = 0; session < 20; session++) {
            Set<String> used = new HashSet<>();
            for (int turn = 0; turn < 4; turn++) {
                used.add(call(CHAT, HELLO, "session-id: s" + session).header("x-headgate-channel"));
            }
            assertThat(used).hasSize(1);
            all.addAll(used);
        }
        assertThat(all).hasSize(2);
    }

    @Test
    void aRepeatJoinsTheCallInFlightEvenAfterItsFirstClientLeft() throws Exception {
        serveA();
        CountDownLatch answer = new CountDownLatch(1);
        a.plays(call -> {
            answer.await();
            call.json(200, COMPLETION);
        });
        String key = "Idempotency-Key: k1";
        RawHttp first = connect().write(RawHttp.post(CHAT, HELLO, key));
        until(() -> a.running() == 1);
        CompletableFuture<Message> repeat = callAsync(CHAT, HELLO, key);
        until(() -> gateway.metric("headgate_buffered_bytes") == 2 * HELLO.length());
        assertRefused(call(CHAT, HELLO.replace("hi", "other"), key), 422, "idempotency_key_reused");
        first.close();
        until(() -> gateway.metric("headgate_client_connections") == 1 || a.running() == 0);
        answer.countDown();

        assertThat(repeat.join().body()).isEqualTo(COMPLETION);
        assertThat(call(CHAT, HELLO, key).header("idempotent-replayed")).isEqualTo("true");
        assertThat(a.calls()).hasSize(1);
    }

    @Test
    void aCallKeptForItsRepeatIsClosedWhenTheRepeatLeavesToo() throws Exception {
        serveA();
        a.plays(ScriptedProvider.Call::hang);
        String key = "Idempotency-Key: k2";
        RawHttp first = connect().write(RawHttp.post(CHAT, HELLO, key));
        until(() -> a.running() == 1);
        RawHttp repeat = connect().write(RawHttp.post(CHAT, HELLO, key));
        until(() -> gateway.metric("headgate_buffered_bytes") == 2 * HELLO.length());
        assertRefused(call(CHAT, HELLO.replace("hi", "other"), key), 422, "idempotency_key_reused");
        first.close();
        until(() -> gateway.metric("headgate_client_connections") == 1);
        assertThat(a.running()).isOne();

        repeat.close();

        until(() -> a.running() == 0 && inFlight() == 0);
        assertThat(a.calls()).hasSize(1);
    }
}
