package io.headgate.it;

import static io.headgate.it.ScriptedProvider.event;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.anthropic.client.AnthropicClient;
import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.core.http.StreamResponse;
import com.anthropic.errors.AnthropicServiceException;
import com.anthropic.errors.BadRequestException;
import com.anthropic.errors.ContentTooLargeException;
import com.anthropic.errors.NotFoundException;
import com.anthropic.errors.ServiceUnavailableException;
import com.anthropic.errors.SseException;
import com.anthropic.errors.UnauthorizedException;
import com.anthropic.helpers.MessageAccumulator;
import com.anthropic.models.messages.Message;
import com.anthropic.models.messages.MessageCountTokensParams;
import com.anthropic.models.messages.MessageCreateParams;
import com.anthropic.models.messages.RawMessageStreamEvent;
import com.anthropic.models.models.ModelInfo;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.verification.LoggedRequest;
import io.headgate.sim.provider.ProviderSpec;
import java.time.Instant;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The official Anthropic SDK, with nothing changed but its base URL and key. */
class AnthropicSdkIT extends SdkScenario {
    private static final String IMPATIENT = "classes: {interactive: {max_wait: 300ms}}\n";

    private AnthropicClient anthropic;

    @BeforeEach
    void connect() {
        anthropic = builder().apiKey(WEB_KEY).build();
    }

    @AfterEach
    void disconnect() {
        anthropic.close();
    }

    private AnthropicOkHttpClient.Builder builder() {
        return AnthropicOkHttpClient.builder()
                .baseUrl(gatewayUrl())
                .sslSocketFactory(Certificates.get().client.getSocketFactory())
                .trustManager(Certificates.get().trustManager)
                .openTelemetry(false)
                .maxRetries(0);
    }

    private static MessageCreateParams.Builder message(String prompt) {
        return MessageCreateParams.builder().model("m").maxTokens(500).addUserMessage(prompt);
    }

    private Message ask(String prompt) {
        return anthropic.messages().create(message(prompt).build());
    }

    private static ResponseDefinitionBuilder hello(int inputTokens, int cacheReadTokens) {
        return json(200, """
                {"id":"msg_1","type":"message","role":"assistant","model":"m","content":[{"type":"text","text":"hello"}],
                "usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":2}}""".formatted(inputTokens, cacheReadTokens));
    }

    private static void assertRefused(
            Class<? extends AnthropicServiceException> exception, String type, ThrowingCallable call) {
        assertThatExceptionOfType(exception)
                .isThrownBy(call)
                .withMessageContaining("Headgate: ")
                .satisfies(e -> {
                    JsonNode body = JsonMapper.shared().valueToTree(e.body().convert(Object.class));
                    assertThat(body.path("type").asString()).isEqualTo("error");
                    assertThat(body.at("/error/type").asString()).isEqualTo(type);
                    assertThat(e.requestId().orElseThrow()).startsWith("hg_");
                });
    }

    @Test
    void aStreamAddsUpToTheWholeMessageAndAllThreeLimitsAreLearned() throws Exception {
        serve(simulated("a", "anthropic", simulate(ProviderSpec.anthropic(1000, 200_000, 30_000)), ""));
        MessageAccumulator streamed = MessageAccumulator.create();
        try (StreamResponse<RawMessageStreamEvent> events = anthropic
                .messages()
                .createStreaming(message("Reply with 30 tokens.").build())) {
            events.stream().forEach(streamed::accumulate);
        }
        assertThat(streamed.message().usage().outputTokens()).isEqualTo(30);
        assertThat(streamed.message().content().get(0).asText().text())
                .isEqualTo(
                        ask("Reply with 30 tokens.").content().get(0).asText().text());
        assertThat(Stream.of("requests", "input-tokens", "output-tokens").map(budget -> limitOf("a", budget)))
                .containsExactly(1000.0, 200_000.0, 30_000.0);
    }

    @ParameterizedTest
    @CsvSource({"requests, 2", "input-tokens, 1000", "output-tokens, 600"})
    void eachEmptyBudgetHoldsTheNextCallBack(String budget, String limit) throws Exception {
        String prefix = "anthropic-ratelimit-" + budget;
        stub(
                "a",
                "/messages",
                hello(9, 0)
                        .withHeader(prefix + "-limit", limit)
                        .withHeader(prefix + "-remaining", "0")
                        .withHeader(
                                prefix + "-reset", Instant.now().plusSeconds(60).toString()));
        serve(mocked("a", "anthropic", ""), IMPATIENT);
        ask("hi");
        assertRefused(ServiceUnavailableException.class, "overloaded_error", () -> ask(" the".repeat(600)));
        assertThat(received("a")).hasSize(1);
    }

    @Test
    void cacheReadsAreFreeAndOtherInputIsNot() throws Exception {
        String prompt = " the".repeat(7000);
        serve(mocked("a", "anthropic", "limits: {tpm: 10000}"), IMPATIENT);
        stub("a", "/messages", hello(10, 6990));
        ask(prompt);
        ask(prompt);
        stub("a", "/messages", hello(7000, 0));
        ask(prompt);
        assertRefused(ServiceUnavailableException.class, "overloaded_error", () -> ask("Another:" + prompt));
    }

    @Test
    void countingTokensDrawsOnNoBudgetAndKeepsItsHeadersAndQuery() throws Exception {
        stub("a", "/messages/count_tokens", json(200, "{\"input_tokens\":12}"));
        serve(mocked("a", "anthropic", "models: {m: claude-real}, limits: {rpm: 1}"), IMPATIENT);
        MessageCountTokensParams params = MessageCountTokensParams.builder()
                .model("m")
                .addUserMessage("hi")
                .putAdditionalHeader("anthropic-beta", "one,two")
                .putAdditionalQueryParam("beta", "true")
                .build();
        assertThat(anthropic.messages().countTokens(params).inputTokens()).isEqualTo(12);
        assertThat(anthropic.messages().countTokens(params).inputTokens()).isEqualTo(12);

        LoggedRequest sent = received("a").get(0);
        assertThat(sent.getUrl()).endsWith("?beta=true");
        assertThat(sent.getBodyAsString()).contains("\"model\":\"claude-real\"");
        assertThat(sent.getHeader("anthropic-beta")).isEqualTo("one,two");
        assertThat(sent.getHeader("anthropic-version")).matches("\\d{4}-\\d\\d-\\d\\d");
        assertThat(sent.getHeader("x-api-key")).isEqualTo(providerKeyOf("a"));
        assertThat(sent.getHeaders().toString()).doesNotContain(WEB_KEY);
    }

    @Test
    void theModelListIsInItsShapeAndHoldsOnlyModelsThatTakeMessages() throws Exception {
        serve(mocked("a", "anthropic", "models: [claude-a, claude-b]") + mocked("b", "openai", "models: [gpt]"));
        assertThat(anthropic.models().list().autoPager().stream().limit(10).map(ModelInfo::id))
                .containsExactly("claude-a", "claude-b");
        ModelInfo model = anthropic.models().retrieve("claude-b");
        assertThat(model.displayName()).isEqualTo("claude-b");
        assertThat(model.createdAt().toInstant()).isEqualTo(Instant.EPOCH);
    }

    @Test
    void aBaseUrlThatEndsInV1AndABearerKeyAlsoWork() throws Exception {
        stub("a", "/messages", hello(9, 0));
        serve(mocked("a", "anthropic", ""));
        anthropic.close();
        anthropic = builder().baseUrl(gatewayUrl() + "/v1").authToken(WEB_KEY).build();
        assertThat(ask("hi").content().get(0).asText().text()).isEqualTo("hello");
        assertThat(received("a").get(0).containsHeader("authorization")).isFalse();
    }

    @Test
    void theGatewaysRefusalsAreInItsDialect() throws Exception {
        serve(mocked("a", "anthropic", "models: [m, uncached], limits: {tpm: 1000}")
                + mocked("b", "openai", "models: [gpt]"));
        assertRefused(
                NotFoundException.class,
                "not_found_error",
                () -> anthropic.messages().create(message("hi").model("gpt").build()));
        // Other tests have had long prompts to m read from the cache, and such a prompt may exceed the limit.
        assertRefused(
                ContentTooLargeException.class,
                "request_too_large",
                () -> anthropic
                        .messages()
                        .create(message(" the".repeat(5000)).model("uncached").build()));
        anthropic.close();
        anthropic = builder().apiKey("wrong").build();
        assertRefused(UnauthorizedException.class, "authentication_error", () -> ask("hi"));
        assertRefused(
                UnauthorizedException.class,
                "authentication_error",
                () -> anthropic.models().list());
        assertThat(mock.getAllServeEvents()).isEmpty();
    }

    @Test
    void theProvidersErrorKeepsItsWordingAndRequestId() throws Exception {
        stub("a", "/messages", json(400, """
                {"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 9 > 8"}}""").withHeader("request-id", "req_1"));
        serve(mocked("a", "anthropic", ""));
        assertThatExceptionOfType(BadRequestException.class)
                .isThrownBy(() -> ask("hi"))
                .satisfies(e -> {
                    assertThat(e.apiMessage()).contains("prompt is too long: 9 > 8");
                    assertThat(e.requestId()).contains("req_1");
                });
    }

    @Test
    void aCutStreamThrows() throws Exception {
        stub(
                "a",
                "/messages",
                events(event(
                        "content_block_delta", "\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"half\"}")));
        serve(mocked("a", "anthropic", ""));
        try (StreamResponse<RawMessageStreamEvent> events =
                anthropic.messages().createStreaming(message("hi").build())) {
            assertThatExceptionOfType(SseException.class)
                    .isThrownBy(() -> events.stream().toList())
                    .withMessageContaining("broke off");
        }
    }
}
