package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.COMPLETION;
import static io.headgate.it.ScriptedProvider.delta;
import static io.headgate.it.ScriptedProvider.event;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.RawHttp.Message;
import java.nio.file.Files;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** What callers should not notice: trouble at a provider or in the config file, and an API that has grown. */
class UninterruptedServiceIT extends ScriptedScenario {
    private static final String RESPONSES = "/v1/responses";
    private static final String STREAMED_INPUT = "{\"model\":\"m\",\"stream\":true,\"input\":\"hi\"}";
    private static final String CREATED = event("response.created", "\"response\":{\"id\":\"resp_1\"}");
    private static final String OUT_OF_QUOTA = event(
            "error",
            "\"error\":{\"type\":\"insufficient_quota\",\"code\":\"insufficient_quota\",\"message\":\"No quota\"}");

    @Test
    void anEmptyAccountInsideAStreamFailsOverUnseenOrBecomesARealStatus() throws Exception {
        serveBoth("");
        String answer =
                CREATED + event("response.output_text.delta", "\"delta\":\"b\"") + event("response.completed", "");
        a.plays(call -> call.startStream().send(CREATED).send(OUT_OF_QUOTA).endStream());
        b.plays(call -> call.startStream().send(answer).endStream());

        assertThat(call(RESPONSES, STREAMED_INPUT).body()).isEqualTo(answer);

        b.plays(call -> call.startStream().send(CREATED).send(OUT_OF_QUOTA).endStream());
        Message reply = call(RESPONSES, STREAMED_INPUT);
        assertThat(reply.status()).as(reply.body()).isEqualTo(429);
        assertThat(reply.body()).doesNotContain("response.created");
        assertThat(a.calls()).as("calls to the parked channel").hasSize(1);
    }

    @Test
    void aRunOfGatewayTimeoutsFromTheProviderLeaksNoSlot() throws Exception {
        serveA("limits: {concurrency: 2}", "retries: {max_attempts: 1}\n");
        a.plays(call -> call.json(504, "{}"));
        for (int call = 0; call < 10; call++) {
            assertThat(call(CHAT, HELLO).status()).isEqualTo(504);
            // Saves waiting for a probe.
            gateway.admin("POST", "/admin/channels/" + nameOf(a) + "/resume");
        }

        CountDownLatch bothRunning = new CountDownLatch(2);
        a.plays(call -> {
            bothRunning.countDown();
            bothRunning.await();
            call.json(200, COMPLETION);
        });
        CompletableFuture<Message> first = callAsync(CHAT, HELLO);

        assertThat(call(CHAT, HELLO).status()).isEqualTo(200);
        assertThat(first.join().status()).isEqualTo(200);
    }

    @Test
    void aStreamAndASpentQuotaOutliveAnEditAndThenAHalfWrittenFile() throws Exception {
        String onceKey = "Authorization: Bearer once-key-0123456789";
        String webKey = "Authorization: Bearer web-key-0123456789";
        serveA("models: {m: before}", """
                clients:
                  - {name: once, key: once-key-0123456789, limits: {rpm: 1}}
                  - {name: web, key: web-key-0123456789}
                """);
        CountDownLatch finish = new CountDownLatch(1);
        a.plays(call -> {
            call.startStream().send(delta("a"));
            finish.await();
            call.send(DONE).endStream();
        });
        CompletableFuture<Message> stream = callAsync(CHAT, HELLO_STREAMED, onceKey);
        until(() -> a.running() == 1);
        a.plays(call -> call.json(200, COMPLETION));

        String edited = Files.readString(gateway.configFile()).replace("before", "after");
        Files.writeString(gateway.configFile(), edited);
        assertThat(gateway.admin("POST", "/admin/reload").statusCode()).isEqualTo(200);
        Files.writeString(gateway.configFile(), edited.substring(0, edited.indexOf("after")));
        assertThat(gateway.admin("POST", "/admin/reload").statusCode()).isBetween(400, 499);

        assertThat(call(CHAT, HELLO, webKey).status()).isEqualTo(200);
        assertThat(a.lastCall().request.body()).contains("\"model\":\"after\"");
        assertRefused(call(CHAT, HELLO, onceKey), 429, "client_quota");
        finish.countDown();
        assertThat(stream.join().body()).isEqualTo(delta("a") + DONE);
        // The next test learns from the file whether there are clients to drop.
        Files.writeString(gateway.configFile(), edited);
    }

    @Test
    void aMessagesCallKeepsItsBetaHeaderAndAFieldThatNobodyKnows() throws Exception {
        serve(channel(a, "anthropic", ""), "");
        a.plays(call -> call.json(200, "{\"type\":\"message\",\"usage\":{\"input_tokens\":9,\"output_tokens\":2}}"));
        String body = HELLO.replace("\"model\"", "\"max_tokens\":9,\"future\":{\"edits\":[1.50]},\"model\"");

        assertThat(call("/v1/messages", body, "anthropic-beta: one,two").status())
                .isEqualTo(200);

        assertThat(a.lastCall().request.body()).isEqualTo(body);
        assertThat(a.lastCall().request.header("anthropic-beta")).isEqualTo("one,two");
    }
}
