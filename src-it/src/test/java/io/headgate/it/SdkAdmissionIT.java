package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedProvider.COMPLETION;
import static io.headgate.it.ScriptedProvider.delta;
import static io.headgate.it.ScriptedScenario.DONE;
import static io.headgate.it.ScriptedScenario.error;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.openai.client.OpenAIClient;
import com.openai.core.http.Headers;
import com.openai.core.http.HttpResponseFor;
import com.openai.core.http.StreamResponse;
import com.openai.errors.OpenAIServiceException;
import com.openai.models.chat.completions.ChatCompletion;
import com.openai.models.chat.completions.ChatCompletionChunk;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each stage of admission, as a caller with the official OpenAI SDK meets it. */
class SdkAdmissionIT extends SdkScenario {
    private static final String CHAT = "/chat/completions";
    private static final String PATIENT = "classes: {interactive: {max_wait: 1m}}\n";
    private static final String IMPATIENT = "classes: {interactive: {max_wait: 300ms}}\n";

    private static final Latency SLOW = new Latency(Duration.ZERO, Duration.ofMillis(5));

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "streamed: {0}")
    @ValueSource(booleans = {false, true})
    @interface StreamedAndNot {}

    private record Reply(Headers headers) {
        String header(String name) {
            return String.join(",", headers.values(name));
        }
    }

    /** Reads the whole answer, and requires it to have text. */
    private static Reply ask(OpenAIClient client, boolean streamed, String prompt) {
        var completions = client.chat().completions().withRawResponse();
        if (streamed) {
            try (HttpResponseFor<StreamResponse<ChatCompletionChunk>> reply =
                    completions.createStreaming(chat(prompt).build())) {
                assertThat(reply.parse().stream().flatMap(chunk -> chunk.choices().get(0).delta().content().stream()))
                        .isNotEmpty();
                return new Reply(reply.headers());
            }
        }
        try (HttpResponseFor<ChatCompletion> reply =
                completions.create(chat(prompt).build())) {
            assertThat(reply.parse().choices().get(0).message().content()).isPresent();
            return new Reply(reply.headers());
        }
    }

    /** All at once, every other one streamed. */
    private List<Reply> burst(int calls, String prompt) {
        List<CompletableFuture<Reply>> running = IntStream.range(0, calls)
                .mapToObj(i -> inBackground(() -> ask(openAi, i % 2 == 0, i + prompt)))
                .toList();
        return running.stream().map(CompletableFuture::join).toList();
    }

    private static Reply refusal(int status, ThrowingCallable call) {
        OpenAIServiceException refused = assertThatExceptionOfType(OpenAIServiceException.class)
                .isThrownBy(call)
                .actual();
        assertThat(refused.statusCode()).as(refused.getMessage()).isEqualTo(status);
        return new Reply(refused.headers());
    }

    private static ResponseDefinitionBuilder hello(boolean streamed) {
        return streamed ? events(delta("hello") + DONE) : json(200, COMPLETION);
    }

    private static ResponseDefinitionBuilder failure(int status) {
        return json(status, error("server_error", "", "Try later."));
    }

    /** Returns once a long stream is running or queued. It stays open until the returned action runs. */
    private Runnable holdASlot(OpenAIClient client) {
        double before = inFlight() + queued();
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        CompletableFuture<Boolean> holder = inBackground(() -> {
            try (StreamResponse<ChatCompletionChunk> _ = client.chat()
                    .completions()
                    .createStreaming(chat("Reply with 100000 tokens.").build())) {
                return release.join();
            }
        });
        until(() -> inFlight() + queued() > before);
        return () -> {
            release.complete(true);
            holder.join();
        };
    }

    @ParameterizedTest
    @CsvSource({"requests, false", "tokens, true", "project-requests, true", "project-tokens, false"})
    void aBudgetThatTheHeadersShowEmptyHoldsTheNextCallBack(String budget, boolean streamed) throws Exception {
        stub(
                "a",
                CHAT,
                hello(streamed)
                        .withHeader("x-ratelimit-limit-" + budget, budget.endsWith("tokens") ? "1000" : "2")
                        .withHeader("x-ratelimit-remaining-" + budget, "0")
                        .withHeader("x-ratelimit-reset-" + budget, "1m0s"));
        serve(mocked("a", "openai", ""), IMPATIENT);
        ask(openAi, streamed, "hi");
        refusal(503, () -> ask(openAi, streamed, "word".repeat(600)));
        assertThat(received("a")).hasSize(1);
    }

    @Test
    void aBurstDrainsAtThePaceOfLimitsThatNobodyTypedIn() throws Exception {
        ProviderServer provider = simulate(ProviderSpec.of());
        serve(simulated("a", "openai", provider, ""), PATIENT);
        ask(openAi, false, "Connect before the provider's clock starts.");
        provider.reset(
                ProviderSpec.openAi(300, 100_000_000).startingLevel(0.005).latency(Latency.NONE));
        ask(openAi, false, "hi");
        assertThat(limitOf("a", "requests")).isEqualTo(300);
        assertThat(limitOf("a", "tokens")).isEqualTo(100_000_000);

        assertThat(burst(12, " the".repeat(1000))).hasSize(12);
        assertThat(provider.stats().throttled()).isZero();
    }

    @StreamedAndNot
    void aReservationIsSettledAgainstReportedUsage(boolean streamed) throws Exception {
        serve(simulated("a", "openai-compatible", simulate(ProviderSpec.of()), "limits: {tpm: 3000}"), IMPATIENT);
        ask(openAi, streamed, "Reply with 1 tokens.");
        ask(openAi, streamed, "Reply with 2900 tokens.");
        refusal(503, () -> ask(openAi, streamed, " the".repeat(2000)));
    }

    @StreamedAndNot
    void aCallThatCanNeverFitIsRefusedForGoodAndBlocksNobody(boolean streamed) throws Exception {
        stub("a", CHAT, hello(streamed));
        serve(mocked("a", "openai", "limits: {tpm: 1000}"));
        Reply refused = refusal(413, () -> ask(openAi, streamed, " the".repeat(5000)));
        assertThat(refused.header("x-headgate-reason")).isEqualTo("never_fits");
        assertThat(refused.header("x-should-retry")).isEqualTo("false");
        ask(openAi, streamed, "hi");
        assertThat(received("a")).hasSize(1);
    }

    @Test
    void theProviderNeverSeesMoreCallsThanTheConcurrencyLimit() throws Exception {
        ProviderServer provider = simulate(ProviderSpec.of(), SLOW);
        serve(simulated("a", "openai", provider, "limits: {concurrency: 2}"), PATIENT);
        assertThat(burst(10, "hi")).hasSize(10);
        assertThat(provider.stats().peakInFlight()).isBetween(1, 2);
    }

    @StreamedAndNot
    void aSlotIsHeldUntilItsStreamClosesAndThenInteractiveGoesAheadOfBatch(boolean streamed) throws Exception {
        serve(simulated("a", "openai", simulate(ProviderSpec.of(), SLOW), "limits: {concurrency: 1}"), PATIENT);
        Runnable closeTheStream = holdASlot(openAi);
        // The batch call would never give the slot up, so the interactive one is only served by going first.
        Runnable closeTheBatch = holdASlot(openAiWithKey(BATCH_KEY));
        CompletableFuture<Reply> interactive = inBackground(() -> ask(openAi, streamed, "hi"));
        until(() -> queued() == 2);
        closeTheStream.run();

        assertThat(Long.parseLong(interactive.join().header("x-headgate-queue-ms")))
                .isPositive();
        closeTheBatch.run();
    }

    @StreamedAndNot
    void aFullQueueShedsBatchWithARetryAfter(boolean streamed) throws Exception {
        serve(
                simulated("a", "openai", simulate(ProviderSpec.of(), SLOW), "limits: {concurrency: 1}"),
                PATIENT + "queue: {max_calls: 1}\n");
        Runnable closeTheStream = holdASlot(openAi);
        CompletableFuture<Reply> batch =
                inBackground(() -> refusal(503, () -> ask(openAiWithKey(BATCH_KEY), streamed, "hi")));
        until(() -> queued() == 1);
        CompletableFuture<Reply> interactive = inBackground(() -> ask(openAi, streamed, "hi"));

        assertThat(batch.join().header("x-headgate-reason")).isEqualTo("queue_full");
        assertThat(Integer.parseInt(batch.join().header("retry-after"))).isBetween(1, 59);
        closeTheStream.run();
        assertThat(interactive.join().header("x-headgate-attempts")).isEqualTo("1");
    }

    @StreamedAndNot
    void overflowGoesToTheSmallerModelAndSaysSo(boolean streamed) throws Exception {
        stub("a", CHAT, hello(streamed));
        stub("b", CHAT, hello(streamed));
        serve(
                mocked("a", "openai", "models: [m], limits: {rpm: 1}") + mocked("b", "openai", "models: [small]"),
                IMPATIENT + "routes: {m: {degrade_to: small}}\n");
        assertThat(ask(openAi, streamed, "hi").header("x-headgate-degraded-from"))
                .isEmpty();
        assertThat(ask(openAi, streamed, "hi").header("x-headgate-degraded-from"))
                .isEqualTo("m");
        assertThat(received("b").get(0).getBodyAsString()).contains("\"model\":\"small\"");
    }

    @StreamedAndNot
    void aRetryAfterPausesTheBudgetForEveryCaller(boolean streamed) throws Exception {
        stub(
                "a",
                CHAT,
                json(429, error("requests", "rate_limit_exceeded", "Slow down."))
                        .withHeader("Retry-After", "50"));
        serve(mocked("a", "openai", ""), IMPATIENT);
        assertThat(refusal(429, () -> ask(openAi, streamed, "hi")).header("retry-after"))
                .isEqualTo("50");
        refusal(503, () -> ask(openAi, streamed, "another caller"));
        assertThat(received("a")).hasSize(1);
    }

    @StreamedAndNot
    void aServerErrorIsRetriedUpToTheCapAndTheSdkAddsNoTriesOfItsOwn(boolean streamed) throws Exception {
        stub("a", CHAT, failure(500));
        serve(mocked("a", "openai", ""), PATIENT + "retries: {max_attempts: 2, reserve: 1000}\n");
        Reply refused = refusal(500, () -> ask(openAi.withOptions(options -> options.maxRetries(2)), streamed, "hi"));
        assertThat(refused.header("x-headgate-reason")).isEqualTo("attempts_spent");
        assertThat(received("a")).hasSize(2);
    }

    @StreamedAndNot
    void theCallersOwnErrorIsNotRetried(boolean streamed) throws Exception {
        stub("a", CHAT, json(400, error("invalid_request_error", "bad_tool", "No such tool.")));
        serve(mocked("a", "openai", "") + mocked("b", "openai", "priority: 2"));
        assertThat(refusal(400, () -> ask(openAi, streamed, "hi")).header("x-headgate-reason"))
                .isEmpty();
        assertThat(mock.getAllServeEvents()).hasSize(1);
    }

    @StreamedAndNot
    void anEmptyRetryBudgetFailsFastButExemptsACallThatNeverLeft(boolean streamed) throws Exception {
        stub("a", CHAT, failure(500));
        serve(
                channel(
                                "down",
                                "openai",
                                scheme.name().toLowerCase(Locale.ROOT) + "://127.0.0.1:" + Tools.freePort(),
                                "")
                        + mocked("a", "openai", "priority: 2"),
                "retries: {budget_ratio: 0, reserve: 0}\n");
        Reply refused = refusal(500, () -> ask(openAi.withOptions(options -> options.maxRetries(2)), streamed, "hi"));
        assertThat(refused.header("x-headgate-reason")).isEqualTo("retry_budget_spent");
        assertThat(refused.header("x-should-retry")).isEqualTo("false");
        assertThat(received("a")).hasSize(1);
    }

    @Test
    void callsSpreadByWeightWithinTheFirstPriority() throws Exception {
        Stream.of("a", "b", "c").forEach(channel -> stub(channel, CHAT, hello(false)));
        serve(mocked("a", "openai", "weight: 9")
                + mocked("b", "openai", "weight: 1")
                + mocked("c", "openai", "priority: 2"));
        for (int i = 0; i < 80; i++) {
            ask(openAi, false, "conversation " + i);
        }
        assertThat(received("b").size()).isBetween(1, 25);
        assertThat(received("c")).isEmpty();
    }

    @StreamedAndNot
    void aThrottledChannelFailsOverUnseen(boolean streamed) throws Exception {
        stub("a", CHAT, json(429, "{}"));
        serve(mocked("a", "openai", "") + simulated("b", "openai", simulate(ProviderSpec.of()), "priority: 2"));
        Reply reply = ask(openAi, streamed, "hi");
        assertThat(reply.header("x-headgate-channel")).isEqualTo(nameOf("b"));
        assertThat(reply.header("x-headgate-attempts")).isEqualTo("2");
    }

    @StreamedAndNot
    void aFailingChannelIsLeftAloneUntilAProbeFindsItWell(boolean streamed) throws Exception {
        stub("a", CHAT, failure(500));
        stub("b", CHAT, hello(streamed));
        serve(mocked("a", "openai", "") + mocked("b", "openai", "priority: 2"));
        AtomicInteger calls = new AtomicInteger();
        Supplier<Reply> next = () -> ask(openAi, streamed, "conversation " + calls.incrementAndGet());
        until(() -> next.get().header("x-headgate-attempts").equals("1"));
        assertThat(received("b")).hasSize(calls.get());

        stub("a", CHAT, hello(streamed));
        until(() -> next.get().header("x-headgate-channel").equals(nameOf("a")));
    }
}
