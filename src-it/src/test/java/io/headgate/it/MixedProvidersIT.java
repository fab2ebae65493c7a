package io.headgate.it;

import static io.headgate.it.ScriptedProvider.COMPLETION;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.RawHttp.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Channels of different providers behind one model name. */
class MixedProvidersIT extends ScriptedScenario {
    private String fallback(String profile, String path) {
        return "  - {name: %s, provider: %s, base_url: '%s', api_key: %s, priority: 2, models: {m: theirs}}\n"
                .formatted(nameOf(b), profile, b.url() + path, PROVIDER_KEY);
    }

    @ParameterizedTest
    @CsvSource({
        "azure, '', /openai/v1/chat/completions, api-key, ''",
        "azure, /openai/deployments/d?api-version=2024-10-21, /openai/deployments/d/chat/completions?api-version=2024-10-21, api-key, ''",
        "gemini, /v1beta/openai, /v1beta/openai/chat/completions, authorization, 'Bearer '",
        "anthropic, '', /v1/chat/completions, authorization, 'Bearer '"
    })
    void aChatCallFailsOverToAnotherProvidersRouteKeyAndModelName(
            String profile, String basePath, String target, String keyHeader, String keyPrefix) throws Exception {
        a.plays(call -> call.json(503, "{}"));
        serve(channel(a, "openai", "") + fallback(profile, basePath), "");
        Message reply = call(CHAT, HELLO, "Authorization: Bearer callers-key", "OpenAI-Organization: org-1");
        assertThat(reply.body()).isEqualTo(COMPLETION);
        assertThat(reply.header("x-headgate-channel")).isEqualTo(nameOf(b));

        Message sent = b.lastCall().request;
        assertThat(sent.firstLine()).isEqualTo("POST " + target + " HTTP/1.1");
        assertThat(sent.body()).isEqualTo(HELLO.replace("\"m\"", "\"theirs\""));
        assertThat(sent.header(keyHeader)).isEqualTo(keyPrefix + PROVIDER_KEY);
        assertThat(sent.headers().toString()).doesNotContain("callers-key", "org-1");
    }

    @Test
    void rerankGoesOnlyToAChannelThatServesIt() throws Exception {
        String rerank = "{\"model\":\"m\",\"query\":\"weir\",\"documents\":[\"dam\",\"cat\"]}";
        String ranking = "{\"results\":[{\"index\":0,\"relevance_score\":0.9}],\"usage\":{\"total_tokens\":31}}";
        serveA();
        assertRefused(call("/v1/rerank", rerank), 404, "unknown_model");

        b.plays(call -> call.json(200, ranking));
        serve(channel(a, "openai", "") + fallback("vllm", ""), "");
        Message reply = call("/v1/rerank", rerank);
        assertThat(reply.body()).isEqualTo(ranking);
        assertThat(recordOf(reply).at("/usage/input_tokens").asInt()).isEqualTo(31);
        assertThat(b.lastCall().request.firstLine()).startsWith("POST /v1/rerank ");
        assertThat(a.calls()).isEmpty();
    }

    @Test
    void anAzureDeploymentPathNamesTheModelForABodyThatHasNone() throws Exception {
        serveA("models: {mine: real}", "");
        Message reply = call(
                "/openai/deployments/mine/chat/completions?api-version=2024-10-21", "{\"messages\":[]}", "api-key: k");
        assertThat(reply.status()).isEqualTo(200);
        assertThat(a.lastCall().request.firstLine()).isEqualTo("POST /v1/chat/completions HTTP/1.1");
        assertThat(a.lastCall().request.body()).isEqualTo("{\"model\":\"real\",\"messages\":[]}");
    }

    @Test
    void aChannelsExtraHeadersReplaceTheCallers() throws Exception {
        serveA("headers: {X-Team: search}", "");
        call(CHAT, HELLO, "x-team: mine");
        assertThat(a.lastCall().request.header("x-team")).isEqualTo("search");
    }
}
