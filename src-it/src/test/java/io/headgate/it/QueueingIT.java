package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.COMPLETION;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.RawHttp.Message;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QueueingIT extends ScriptedScenario {
    private static final String BATCH = "x-headgate-class: batch";

    private Semaphore answers;

    @BeforeEach
    void answerOnlyWhenTold() {
        Semaphore permits = new Semaphore(0);
        answers = permits;
        a.plays(call -> {
            permits.acquire();
            call.json(200, COMPLETION);
        });
    }

    private static String saying(String text) {
        return HELLO.replace("hi", text);
    }

    private CompletableFuture<Message> occupyTheSlot() {
        CompletableFuture<Message> running = callAsync(CHAT, saying("first"));
        until(() -> a.running() == 1);
        return running;
    }

    private CompletableFuture<Message> enqueue(String text, String... headers) {
        double before = queued();
        CompletableFuture<Message> waiting = callAsync(CHAT, saying(text), headers);
        until(() -> queued() > before);
        return waiting;
    }

    @Test
    void interactiveOvertakesBatchAndACallThatLeavesIsNeverSent() throws Exception {
        serveA("limits: {concurrency: 1}", "classes: {interactive: {max_wait: 1m}}\n");
        CompletableFuture<Message> first = occupyTheSlot();
        CompletableFuture<Message> batch = enqueue("batch", BATCH);
        RawHttp leaver = connect().write(RawHttp.post(CHAT, saying("leaver")));
        until(() -> queued() == 2);
        leaver.close();
        until(() -> queued() == 1);
        CompletableFuture<Message> chat = enqueue("chat");
        answers.release(10);

        assertThat(Stream.of(first, batch, chat).map(reply -> reply.join().status()))
                .containsOnly(200);
        assertThat(a.calls())
                .extracting(call -> call.request.body())
                .containsExactly(saying("first"), saying("chat"), saying("batch"));
        assertThat(a.peakRunning()).isEqualTo(1);
        assertThat(recordOf(batch.join()).path("wait_cause").asString()).isEqualTo("concurrency");
    }

    @Test
    void maxWaitEndsWaitingCallsAndNeverRunningOnes() throws Exception {
        serveA("limits: {concurrency: 1}", "classes: {interactive: {max_wait: 300ms}}\n");
        CompletableFuture<Message> running = occupyTheSlot();
        for (Message refused : List.of(
                call(CHAT, HELLO),
                call(CHAT, HELLO, BATCH, "x-headgate-max-wait: 200ms"),
                call(CHAT, HELLO, BATCH, "x-stainless-timeout: 1"))) {
            assertThat(refused.status()).isEqualTo(503);
            assertThat(Integer.parseInt(refused.header("retry-after"))).isBetween(1, 59);
        }
        answers.release();
        assertThat(running.join().status()).isEqualTo(200);
        assertThat(a.calls()).hasSize(1);
    }

    @Test
    void aFullQueueShedsTheLowestClassFirst() throws Exception {
        serveA("limits: {concurrency: 1}", "queue: {max_calls: 1}\nclasses: {interactive: {max_wait: 1m}}\n");
        CompletableFuture<Message> first = occupyTheSlot();
        CompletableFuture<Message> batch = enqueue("batch", BATCH);
        CompletableFuture<Message> chat = callAsync(CHAT, HELLO);
        assertRefused(batch.join(), 503, "queue_full");
        answers.release(2);
        assertThat(List.of(first.join().status(), chat.join().status())).containsOnly(200);
    }

    @Test
    void parallelCallsCannotOverdrawTheTokenLimit() throws Exception {
        serveA("limits: {tpm: 1000}", "classes: {interactive: {max_wait: 1s}}\n");
        List<CompletableFuture<Message>> calls = Stream.generate(() -> callAsync(CHAT, saying("x".repeat(1600))))
                .limit(10)
                .toList();
        until(() -> calls.stream().filter(CompletableFuture::isDone).count() + a.running() == 10);
        assertThat(a.calls().size()).isBetween(1, 2);
    }

    @Test
    void aCallLargerThanTheLimitIsRefusedAtOnceAndBlocksNobody() throws Exception {
        serveA("limits: {tpm: 500}", "");
        answers.release();
        assertRefused(call(CHAT, saying("x".repeat(20_000))), 413, "never_fits");
        assertThat(call(CHAT, HELLO).status()).isEqualTo(200);
    }

    @Test
    void withTwoOutputCapsTheLargerIsJudged() throws Exception {
        serve(channel(a, "groq", "limits: {tpm: 1000}"), "");
        String body = HELLO.replace("\"model\"", "\"max_tokens\":1,\"max_completion_tokens\":10000,\"model\"");
        assertRefused(call(CHAT, body), 413, "never_fits");
        assertThat(a.calls()).isEmpty();
    }

    @Test
    void overflowIsDegradedVisiblyAndTheCallersTextStaysText() throws Exception {
        serve(
                channel(a, "openai", "models: ['m*'], limits: {concurrency: 1}")
                        + channel(b, "openai", "models: {small: tiny}"),
                "routes: {'m*': {degrade_to: small}}\nclasses: {interactive: {max_wait: 1s}}\n");
        occupyTheSlot();
        // The low bytes of these two letters are CR and LF.
        Message reply = call(CHAT, HELLO.replace("\"m\"", "\"m\\u010d\\u010aX-Evil: 1\""));
        assertThat(reply.header("x-headgate-degraded-from")).isEqualTo("m??X-Evil: 1");
        assertThat(b.lastCall().request.body()).isEqualTo(HELLO.replace("\"m\"", "\"tiny\""));
    }

    @Test
    void aClientIsHeldToItsModelsItsClassItsOutputCapAndItsQuota() throws Exception {
        serveA(
                "",
                "clients:\n  - {name: job, key: job-key-0123456789, class: batch, models: [m], max_tokens: 64, limits: {rpm: 1}}\n");
        String key = "Authorization: Bearer job-key-0123456789";
        answers.release();
        assertRefused(call(CHAT, HELLO.replace("\"m\"", "\"other\""), key), 403, "not_allowed");

        Message served = call(CHAT, HELLO, key, "x-headgate-class: interactive");
        assertThat(recordOf(served).path("class").asString()).isEqualTo("batch");
        assertThat(a.lastCall().request.body()).contains("\"max_completion_tokens\":64");

        Message over = call(CHAT, HELLO, key);
        assertRefused(over, 429, "client_quota");
        assertThat(over.headers()).containsKey("retry-after").containsEntry("x-ratelimit-limit-requests", "1");
    }
}
