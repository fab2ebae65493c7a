package io.headgate.core.provider;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.config.Secret;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfilesTest {
    @ParameterizedTest
    @CsvSource({
        "openai, /v1, FREE",
        "anthropic, /v1, ACTUAL",
        "gemini, /v1beta/openai, FREE",
        "groq, /openai/v1, CAP",
        "mistral, /v1, ACTUAL",
        "cerebras, /v1, CAP_REFUNDED",
        "together, /v1, ACTUAL",
        "fireworks, /inference/v1, ACTUAL",
        "xai, /v1, ACTUAL",
        "deepseek, '', ACTUAL",
        "openrouter, /api/v1, ACTUAL",
        "vllm, /v1, ACTUAL",
        "ollama, /v1, ACTUAL",
        "llamacpp, /v1, ACTUAL"
    })
    void chatGoesToTheProvidersOwnRouteWithABearerKey(String name, String root, ChargeRule.Output output) {
        ProviderProfile profile = profile(name);

        assertThat(profile.target(URI.create(profile.defaultBaseUrl()), Api.CHAT, "/chat/completions", ""))
                .isEqualTo(root + "/chat/completions");
        assertThat(profile.credential(Dialect.OPENAI, new Secret("k")))
                .isEqualTo(Map.entry("authorization", "Bearer k"));
        assertThat(profile.charge().output()).isEqualTo(output);
    }

    @ParameterizedTest
    @CsvSource({
        "azure, '', CHAT, /chat/completions, '', /openai/v1/chat/completions",
        "azure, /openai, CHAT, /chat/completions, '', /openai/v1/chat/completions",
        "azure, ?api-version=2024-10-21, CHAT, /chat/completions, '', /openai/v1/chat/completions",
        "azure, /openai/v1, RESPONSES, /responses, api-version=2025-03-01, /openai/v1/responses",
        "azure, /openai/v1?api-version=preview, RESPONSES, /responses, '', /openai/v1/responses?api-version=preview",
        "azure, /openai/deployments/d?api-version=1, EMBEDDINGS, /embeddings, api-version=2,"
                + " /openai/deployments/d/embeddings?api-version=1",
        "azure, /openai/deployments/d?api-version=1, RESPONSES, /responses, '', /openai/responses?api-version=1",
        "azure, /openai/deployments/d?api-version=1, CHAT, /models, '', /openai/models?api-version=1",
        "anthropic, '', MESSAGES, /messages, beta=true, /v1/messages?beta=true",
        "anthropic, /v1, MESSAGES, /messages, '', /v1/messages",
        "anthropic, /relay, CHAT, /chat/completions, '', /relay/v1/chat/completions",
        "openai, /v1, CHAT, /chat/completions, a=%20&api-version=1&b, /v1/chat/completions?a=%20&b",
        "openai, /v1?tenant=us, RESPONSES, /responses, tenant=eu&beta=true, /v1/responses?tenant=us&beta=true",
        "ollama, '', CHAT, /chat/completions, '', /v1/chat/completions",
        "bedrock, /openai/v1, RESPONSES, /responses, '', /openai/v1/responses",
        "openai-compatible, '', RERANK, /rerank, '', /rerank"
    })
    void joinsTheBaseUrlAndTheCall(String name, String base, Api api, String path, String query, String target) {
        assertThat(profile(name).target(URI.create("http://127.0.0.1" + base), api, path, query))
                .isEqualTo(target);
    }

    @Test
    void azureAndAnthropicTakeTheKeyInTheirOwnHeaders() {
        Secret key = new Secret("k");

        assertThat(profile("Azure").credential(Dialect.OPENAI, key)).isEqualTo(Map.entry("api-key", "k"));
        assertThat(Profiles.ANTHROPIC.credential(Dialect.ANTHROPIC, key)).isEqualTo(Map.entry("x-api-key", "k"));
        assertThat(profile("vllm").credential(Dialect.ANTHROPIC, key).getKey()).isEqualTo("authorization");
    }

    @Test
    void everyProviderServesChatAndOnlySomeServeMessages() {
        assertThat(Profiles.all()).allMatch(profile -> profile.apis().contains(Api.CHAT));
        assertThat(Profiles.all())
                .filteredOn(profile -> profile.apis().contains(Api.MESSAGES))
                .extracting(ProviderProfile::name)
                .containsExactly("anthropic", "vllm", "ollama", "llamacpp");
        assertThat(Api.values())
                .filteredOn(api -> api.dialect() == Dialect.OPENAI)
                .containsExactlyInAnyOrderElementsOf(Profiles.OPENAI_COMPATIBLE.apis());
    }

    private static ProviderProfile profile(String name) {
        return Profiles.named(name).orElseThrow();
    }
}
