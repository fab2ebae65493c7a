package io.headgate.it;

import static io.headgate.it.ScriptedProvider.COMPLETION;
import static io.headgate.it.ScriptedProvider.delta;
import static io.headgate.it.ScriptedProvider.event;
import static io.headgate.it.ScriptedScenario.error;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.github.tomakehurst.wiremock.verification.LoggedRequest;
import com.openai.core.JsonValue;
import com.openai.core.http.HttpResponseFor;
import com.openai.core.http.StreamResponse;
import com.openai.errors.BadRequestException;
import com.openai.errors.InternalServerException;
import com.openai.errors.NotFoundException;
import com.openai.errors.PermissionDeniedException;
import com.openai.errors.RateLimitException;
import com.openai.errors.SseException;
import com.openai.errors.UnauthorizedException;
import com.openai.errors.UnprocessableEntityException;
import com.openai.helpers.ResponseAccumulator;
import com.openai.models.FunctionDefinition;
import com.openai.models.chat.completions.ChatCompletion;
import com.openai.models.chat.completions.ChatCompletionChunk;
import com.openai.models.chat.completions.ChatCompletionStreamOptions;
import com.openai.models.completions.Completion;
import com.openai.models.completions.CompletionCreateParams;
import com.openai.models.embeddings.CreateEmbeddingResponse;
import com.openai.models.embeddings.EmbeddingCreateParams;
import com.openai.models.models.Model;
import com.openai.models.responses.Response;
import com.openai.models.responses.ResponseCreateParams;
import com.openai.models.responses.ResponseStreamEvent;
import io.headgate.sim.http.ProviderServer;
import io.headgate.sim.provider.ProviderSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The official OpenAI SDK, with nothing changed but its base URL and key. */
class OpenAiSdkIT extends SdkScenario {
    private static final String PROMPT = "Reply with 30 tokens.";

    private void serveSimulated() throws IOException {
        serve(simulated("a", "openai", simulate(ProviderSpec.openAi(10_000, 1_000_000)), ""));
    }

    private static ResponseCreateParams.Builder response() {
        return ResponseCreateParams.builder().model("m").input(PROMPT);
    }

    @Test
    void aChatStreamAddsUpToTheWholeAnswerAndHasNoChunkThatWasNotAskedFor() throws Exception {
        serveSimulated();
        ChatCompletion whole = openAi.chat().completions().create(chat(PROMPT).build());
        assertThat(whole.usage().orElseThrow().completionTokens()).isEqualTo(30);

        StringBuilder text = new StringBuilder();
        try (HttpResponseFor<StreamResponse<ChatCompletionChunk>> reply = openAi.chat()
                .completions()
                .withRawResponse()
                .createStreaming(chat(PROMPT).build())) {
            reply.parse().stream()
                    .forEach(chunk -> chunk.choices().get(0).delta().content().ifPresent(text::append));
            JsonNode usage =
                    gateway.usageRecord(reply.requestId().orElseThrow()).path("usage");
            assertThat(usage.path("output_tokens").asInt()).isEqualTo(30);
            assertThat(usage.path("estimated").asBoolean()).isFalse();
        }
        assertThat(whole.choices().get(0).message().content()).contains(text.toString());
    }

    @Test
    void aCallerThatAsksForStreamUsageGetsIt() throws Exception {
        serveSimulated();
        ChatCompletionStreamOptions usage =
                ChatCompletionStreamOptions.builder().includeUsage(true).build();
        try (StreamResponse<ChatCompletionChunk> chunks = openAi.chat()
                .completions()
                .createStreaming(chat(PROMPT).streamOptions(usage).build())) {
            assertThat(chunks.stream().flatMap(chunk -> chunk.usage().stream()).map(each -> each.completionTokens()))
                    .containsExactly(30L);
        }
    }

    @Test
    void aSecondResponsesTurnReturnsToTheAccountOfTheFirst() throws Exception {
        ProviderServer a = simulate(ProviderSpec.of());
        ProviderServer b = simulate(ProviderSpec.of());
        serve(simulated("a", "openai", a, ""));
        ResponseAccumulator streamed = ResponseAccumulator.create();
        try (StreamResponse<ResponseStreamEvent> events =
                openAi.responses().createStreaming(response().build())) {
            events.stream().forEach(streamed::accumulate);
        }

        serve(simulated("b", "openai", b, "") + simulated("a", "openai", a, "priority: 2"));
        Response second = openAi.responses()
                .create(response().previousResponseId(streamed.response().id()).build());
        assertThat(second.usage().orElseThrow().outputTokens()).isEqualTo(30);
        assertThat(second.output().get(0).asMessage().content())
                .isEqualTo(streamed.response().output().get(0).asMessage().content());
        assertThat(a.stats().calls()).isEqualTo(2);
        assertThat(b.stats().calls()).isZero();
    }

    @Test
    void aCompletionsStreamAddsUpToTheWholeAnswer() throws Exception {
        serveSimulated();
        CompletionCreateParams params =
                CompletionCreateParams.builder().model("m").prompt(PROMPT).build();
        String whole = openAi.completions().create(params).choices().get(0).text();
        try (StreamResponse<Completion> chunks = openAi.completions().createStreaming(params)) {
            assertThat(chunks.stream()
                            .map(chunk -> chunk.choices().get(0).text())
                            .collect(Collectors.joining()))
                    .isNotEmpty()
                    .isEqualTo(whole);
        }
    }

    @Test
    void embeddingsAreDecodedAndCounted() throws Exception {
        serveSimulated();
        try (HttpResponseFor<CreateEmbeddingResponse> reply = openAi.embeddings()
                .withRawResponse()
                .create(EmbeddingCreateParams.builder()
                        .model("m")
                        .input("word".repeat(50))
                        .build())) {
            assertThat(reply.parse().data().get(0).embedding()).isNotEmpty();
            assertThat(gateway.usageRecord(reply.requestId().orElseThrow())
                            .at("/usage/input_tokens")
                            .asInt())
                    .isEqualTo(50);
        }
    }

    @Test
    void theModelListHoldsAliasesAndWhatTheProviderListsForAPattern() throws Exception {
        stub("b", "/models", json(200, "{\"data\":[{\"id\":\"gpt-x\"},{\"id\":\"hidden\"}]}"));
        serve(mocked("a", "openai", "models: {m: real, org/name: real}") + mocked("b", "openai", "models: ['gpt-*']"));
        GatewayProcess.until(() -> openAi.models().list().data().size() > 2);

        assertThat(openAi.models().list().autoPager().stream()
                        .map(Model::validate)
                        .map(Model::id))
                .containsExactly("gpt-x", "m", "org/name");
        assertThat(openAi.models().retrieve("org/name").validate().id()).isEqualTo("org/name");
        assertThatExceptionOfType(NotFoundException.class)
                .isThrownBy(() -> openAi.models().retrieve("hidden"));
        assertThat(openAiWithKey(LIMITED_KEY).models().list().data())
                .extracting(Model::id)
                .containsExactly("m");
    }

    @Test
    void toolsAndUnknownFieldsPassAndOnlyTheModelAndKeyChange() throws Exception {
        stub("a", "/chat/completions", json(200, COMPLETION.replace("\"content\":\"hello\"", """
                "tool_calls":[{"id":"t1","type":"function","function":{"name":"weather","arguments":"{}"}}]""")));
        serve(mocked("a", "openai", "models: {m: real}"));
        ChatCompletion answer = openAi.chat()
                .completions()
                .create(chat("hi")
                        .addFunctionTool(
                                FunctionDefinition.builder().name("weather").build())
                        .putAdditionalBodyProperty("future", JsonValue.from(Map.of("model", "m")))
                        .build());

        assertThat(answer.choices().get(0).message().toolCalls().orElseThrow())
                .extracting(call -> call.asFunction().function().name())
                .containsExactly("weather");
        LoggedRequest sent = received("a").get(0);
        assertThat(GatewayProcess.JSON.readTree(sent.getBody())).isEqualTo(GatewayProcess.JSON.readTree("""
                {"model":"real","messages":[{"role":"user","content":"hi"}],"future":{"model":"m"},
                "tools":[{"type":"function","function":{"name":"weather"}}]}"""));
        assertThat(sent.getHeader("authorization")).isEqualTo("Bearer " + providerKeyOf("a"));
        assertThat(sent.getHeaders().toString()).doesNotContain(WEB_KEY);
    }

    @Test
    void aCutChatStreamThrowsAfterItsText() throws Exception {
        stub("a", "/chat/completions", events(delta("half")));
        serve(mocked("a", "openai", ""));
        List<String> text = new ArrayList<>();
        try (StreamResponse<ChatCompletionChunk> chunks =
                openAi.chat().completions().createStreaming(chat("hi").build())) {
            assertThatExceptionOfType(SseException.class)
                    .isThrownBy(() -> chunks.stream()
                            .forEach(chunk ->
                                    chunk.choices().get(0).delta().content().ifPresent(text::add)))
                    .withMessageContaining("broke off");
        }
        assertThat(text).containsExactly("half");
        assertThat(received("a")).hasSize(1);
    }

    @Test
    void aCutResponsesStreamThrows() throws Exception {
        stub("a", "/responses", events(event("response.output_text.delta", "\"delta\":\"half\"")));
        serve(mocked("a", "openai", ""));
        try (StreamResponse<ResponseStreamEvent> events =
                openAi.responses().createStreaming(response().build())) {
            assertThatExceptionOfType(SseException.class)
                    .isThrownBy(() -> events.stream().toList())
                    .withMessageContaining("broke off");
        }
    }

    @Test
    void theGatewaysRefusalsAreTheSdksOwnExceptions() throws Exception {
        stub("a", "/chat/completions", json(200, COMPLETION));
        serve(mocked("a", "openai", "models: [m, other]"));
        var completions = openAi.chat().completions();
        var limited = openAiWithKey(LIMITED_KEY).chat().completions();

        assertThatExceptionOfType(UnauthorizedException.class)
                .isThrownBy(() -> openAiWithKey("wrong")
                        .chat()
                        .completions()
                        .create(chat("hi").build()))
                .satisfies(e -> assertThat(e.code()).contains("invalid_api_key"));
        assertThatExceptionOfType(NotFoundException.class)
                .isThrownBy(() -> completions.create(chat("hi").model("absent").build()))
                .withMessageContaining("'absent'")
                .satisfies(e -> assertThat(e.code()).contains("unknown_model"));
        assertThatExceptionOfType(NotFoundException.class)
                .isThrownBy(() -> openAi.withOptions(options -> options.baseUrl(gatewayUrl()))
                        .models()
                        .list())
                .withMessageContaining("End the base URL with /v1");
        assertThatExceptionOfType(BadRequestException.class)
                .isThrownBy(() -> completions.create(chat("hi")
                        .putAdditionalHeader("x-headgate-class", "vip")
                        .build()))
                .withMessageContaining("x-headgate-class");
        assertThatExceptionOfType(PermissionDeniedException.class)
                .isThrownBy(() -> limited.create(chat("hi").model("other").build()));

        limited.create(chat("hi").build());
        assertThatExceptionOfType(RateLimitException.class)
                .isThrownBy(() -> limited.create(chat("hi").build()));

        completions.create(
                chat("one").putAdditionalHeader("Idempotency-Key", "k").build());
        assertThatExceptionOfType(UnprocessableEntityException.class)
                .isThrownBy(() -> completions.create(
                        chat("two").putAdditionalHeader("Idempotency-Key", "k").build()));
    }

    @Test
    void aProvidersRefusalOfItsKeyIsNotTheCallersUnauthorized() throws Exception {
        stub(
                "a",
                "/chat/completions",
                json(
                        401,
                        error("invalid_request_error", "invalid_api_key", "Incorrect API key " + providerKeyOf("a"))));
        serve(mocked("a", "openai", ""));
        assertThatExceptionOfType(InternalServerException.class)
                .isThrownBy(() -> openAi.chat().completions().create(chat("hi").build()))
                .withMessageContaining("The caller's own key is fine")
                .withMessageNotContaining(providerKeyOf("a"));
    }
}
