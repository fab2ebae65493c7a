package io.headgate.core.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ModelMapTest {
    @Test
    void anExactNameWinsOverAPattern() {
        ModelMap models = new ModelMap(Map.of("gpt-*", "fallback", "gpt-5", "my-deployment"));

        assertThat(models.resolve("gpt-5")).isEqualTo("my-deployment");
        assertThat(models.resolve("gpt-4o")).isEqualTo("fallback");
        assertThat(models.resolve("claude")).isNull();
    }

    @Test
    void anExclusionBeatsPatternsWhereverItIsListedButNotAnExactName() {
        ModelMap models = ModelMap.of(List.of("*", "!claude*", "!o1", "claude-special"));

        assertThat(models.resolve("gpt-5")).isEqualTo("gpt-5");
        assertThat(models.contains("claude-opus")).isFalse();
        assertThat(models.contains("o1")).isFalse();
        assertThat(models.exactNames()).containsExactly("claude-special");
        assertThat(models.contains("claude-special")).isTrue();
        assertThat(ModelMap.of(List.of("gpt-*", "!o1")).contains("!o1")).isFalse();
    }

    @Test
    void patternsMatchAsTheEquivalentRegexDoes() {
        Random random = new Random(3);
        for (int i = 0; i < 10_000; i++) {
            String pattern = word(random, "ab*");
            String name = word(random, "ab");
            assertThat(ModelMap.of(List.of(pattern)).contains(name))
                    .as("%s against %s", pattern, name)
                    .isEqualTo(name.matches(pattern.replace("*", ".*")));
        }
    }

    private static String word(Random random, String alphabet) {
        return random.ints(1 + random.nextInt(6), 0, alphabet.length())
                .mapToObj(at -> alphabet.substring(at, at + 1))
                .collect(Collectors.joining());
    }
}
