package io.headgate.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Secret;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These load a config and never start a gateway, so nothing is sent to the providers' default URLs. */
class KeyVariablesTest {
    @Test
    void oneKeyMakesOneChannelForEveryModel() throws Exception {
        ChannelConfig channel = channels(
                        Map.of("ANTHROPIC_API_KEY", "k\n", "ANTHROPIC_BASE_URL", "http://127.0.0.1:9/"))
                .get(0);

        assertThat(channel.name()).isEqualTo("anthropic");
        assertThat(channel.endpoint().apiKey()).isEqualTo(new Secret("k"));
        assertThat(channel.endpoint().baseUrl()).hasToString("http://127.0.0.1:9");
        assertThat(channel.models()).isEqualTo(ModelMap.ALL);
    }

    @ParameterizedTest
    @CsvSource({
        "OPENAI ANTHROPIC, gpt-5, openai",
        "OPENAI ANTHROPIC, ft:my-model, openai",
        "OPENAI ANTHROPIC, claude-haiku-4-5, anthropic",
        "OPENAI CEREBRAS, gpt-oss-120b, cerebras",
        "OPENAI OPENROUTER FIREWORKS, anthropic/claude-haiku, openrouter",
        "OPENAI OPENROUTER FIREWORKS, accounts/fireworks/models/x, fireworks",
        "ANTHROPIC GROQ, some-new-model, groq",
        "ANTHROPIC GROQ, claude-haiku-4-5, anthropic"
    })
    void withSeveralKeysAModelGoesOnlyToItsOwnProvider(String keys, String model, String provider) throws Exception {
        Map<String, String> env = new HashMap<>();
        for (String key : keys.split(" ", -1)) {
            env.put(key + "_API_KEY", "k");
        }

        assertThat(channels(env))
                .filteredOn(channel -> channel.models().contains(model))
                .extracting(ChannelConfig::name)
                .containsExactly(provider);
    }

    @Test
    void saysWhatToSetWhenThereIsNoKey() {
        assertThatThrownBy(() -> channels(Map.of("OPENAI_API_KEY", " ")))
                .hasMessageContainingAll("--config", "OPENAI_API_KEY");
    }

    @Test
    void saysWhatAKeyStillLacks() {
        assertThatThrownBy(() -> channels(Map.of("AZURE_OPENAI_API_KEY", "k")))
                .hasMessageEndingWith(
                        "AZURE_OPENAI_API_KEY needs a base URL; pass --config FILE, or set AZURE_OPENAI_ENDPOINT");
    }

    @Test
    void aSimulationNeedsNeitherAFileNorAKey() throws Exception {
        assertThat(ConfigSource.of(null, Map.of()).loadPolicy().channels())
                .extracting(ChannelConfig::name)
                .containsExactly("openai");
    }

    @Test
    void refusesABaseUrlThatWasSetForTheGatewaysOwnCallers() {
        assertThatThrownBy(() -> channels(Map.of("OPENAI_API_KEY", "k", "OPENAI_BASE_URL", "http://localhost:8080/v1")))
                .hasMessageContainingAll("environment: ", "OPENAI_BASE_URL", "calls would loop");
    }

    private static List<ChannelConfig> channels(Map<String, String> env) throws ConfigException {
        return ConfigSource.of(null, env).load().policy().channels();
    }
}
