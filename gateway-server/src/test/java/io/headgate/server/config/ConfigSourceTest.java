package io.headgate.server.config;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.ClassConfig;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.config.ClusterConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.Limits;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.ModelMap;
import io.headgate.core.config.Policy;
import io.headgate.core.config.Price;
import io.headgate.core.config.ProxyConfig;
import io.headgate.core.config.QueueConfig;
import io.headgate.core.config.RetryConfig;
import io.headgate.core.config.RouteConfig;
import io.headgate.core.config.Secret;
import io.headgate.core.config.StorageConfig;
import io.headgate.core.config.Timeouts;
import io.headgate.core.provider.Profiles;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigSourceTest extends ConfigFixture {
    private static final URI BASE_URL = URI.create("http://127.0.0.1:9/v1");

    @Test
    void oneChannelIsEnough() throws Exception {
        ChannelConfig channel = ChannelConfig.of("main", Profiles.OPENAI, Endpoint.of(BASE_URL, null), Limits.NONE);

        assertThat(load(ONE_CHANNEL))
                .isEqualTo(new GatewayConfig(
                        ProxyConfig.DEFAULT,
                        AdminConfig.DEFAULT,
                        Policy.of(List.of(channel), List.of()),
                        Map.of(),
                        StorageConfig.in(path("headgate-data")),
                        null,
                        null));
    }

    @Test
    void fillsEveryField() throws Exception {
        GatewayConfig config = load(everySetting());

        ListenerConfig.Tls tls = new ListenerConfig.Tls(path("cert.pem"), path("key.pem"));
        assertThat(config.proxy())
                .isEqualTo(new ProxyConfig(
                        new ListenerConfig("0.0.0.0", 443, tls),
                        List.of("https://app.example.com"),
                        3 << 19,
                        7,
                        ofSeconds(15),
                        ofSeconds(90)));
        assertThat(config.admin())
                .isEqualTo(new AdminConfig(new ListenerConfig("::1", 9090, null), new Secret("admin-token")));
        Endpoint endpoint = new Endpoint(
                BASE_URL,
                new Secret("provider-key"),
                Map.of("x-team", new Secret("search")),
                path("cert.pem"),
                new Timeouts(ofSeconds(1), ofSeconds(3), ofSeconds(4), ofMillis(500)));
        ChannelConfig channel = new ChannelConfig(
                "main",
                Profiles.ANTHROPIC,
                endpoint,
                "org",
                new ModelMap(Map.of("big", "claude-opus", "claude-*", "claude-*")),
                Map.of("opus", ModelMap.of(List.of("claude-opus*"))),
                2,
                0.5,
                new Limits(1, 2, 3));
        ClientConfig client = new ClientConfig(
                "web",
                List.of(KeyHash.hex("k")),
                "batch",
                2,
                ModelMap.of(List.of("big")),
                new Limits(4, 0, 0),
                5,
                "main");
        assertThat(config.policy())
                .isEqualTo(new Policy(
                        List.of(channel),
                        Map.of("big", new RouteConfig("claude-haiku", 9)),
                        List.of(ClassConfig.INTERACTIVE, new ClassConfig("batch", ofMinutes(1), 0.1)),
                        List.of(client),
                        new QueueConfig(6, 2L << 30),
                        new RetryConfig(2, 0.2, 0)));
        assertThat(config.prices()).isEqualTo(Map.of("claude-*", new Price(3, 0.3, 3, 15)));
        assertThat(config.storage())
                .isEqualTo(new StorageConfig(path("state"), path("logs/usage.jsonl"), 1 << 20, 2 << 20));
        assertThat(config.cluster())
                .isEqualTo(new ClusterConfig(new Secret("rediss://127.0.0.1:6379"), "eu", path("cert.pem"), 3));
        assertThat(config.otlpEndpoint()).hasToString("http://127.0.0.1:4318");
    }

    @Test
    void aFileAsPeopleSaveItMeansTheSameAsACleanOne() throws Exception {
        GatewayConfig clean = load(ONE_CHANNEL + "    api_key: k\n    limits: {rpm: 500, tpm: 200000}\n");
        env.put("KEY", "k\r\n");
        String saved = """
                \uFEFF---
                usual: &usual
                  provider: OpenAI
                  limits: {rpm: "500", tpm: 200_000}
                channels:
                - <<: *usual
                  name: 'main '   # ours
                  base_url: HTTP://127.0.0.1:9/v1/
                  api_key: |
                    ${KEY}
                  weight: 1.0
                clients:
                """.replace("\n", "\r\n");

        assertThat(load(saved)).isEqualTo(clean);
        Files.writeString(file(), saved, StandardCharsets.UTF_16LE);
        assertThat(ConfigSource.of(file(), env).load()).isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ${SET}             | a: #b
            x${SET}${UNSET:-y} | xa: #by
            ${EMPTY:-other}    | other
            $${SET}            | ${SET}
            pa$$word           | pa$$word
            ${NESTED}          | ${SET}
            010                | 010
            no                 | no
            """)
    void fillsInVariablesAndNeverReadsTheirTextAsYaml(String typed, String meant) throws Exception {
        env.putAll(Map.of("SET", "a: #b", "EMPTY", "", "NESTED", "${SET}"));

        assertThat(apiKey(load(ONE_CHANNEL + "    api_key: " + typed))).isEqualTo(meant);
    }

    @Test
    void aChannelWithNoKeyTakesItsProvidersUsualVariable() throws Exception {
        env.put("OPENAI_API_KEY", "usual");

        assertThat(apiKey(load(ONE_CHANNEL))).isEqualTo("usual");
    }

    @Test
    void thatVariableIsNotSentAcrossANetworkInTheClear() throws Exception {
        env.put("OPENAI_API_KEY", "usual");

        GatewayConfig config = load("channels: [{name: a, provider: openai, base_url: 'http://gpu-box.invalid/v1'}]");

        assertThat(config.policy().channels().get(0).endpoint().apiKey()).isNull();
    }

    @Test
    void aClientHoldsSeveralKeysInAnyFormAndOnlyTheirHashesAreKept() throws Exception {
        Files.writeString(folder.resolve("web.key"), "\uFEFFfrom-file\r\n");
        GatewayConfig config = load(ONE_CHANNEL + """
                clients:
                  - name: web
                    key: [old, new, "${NEXT:-}"]
                    key_file: web.key
                    key_sha256: BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD
                """);

        assertThat(config.policy().clients().get(0).keyHashes())
                .containsExactly(KeyHash.hex("old"), KeyHash.hex("new"), KeyHash.hex("from-file"), KeyHash.hex("abc"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bulk                     | interactive batch bulk
            batch, interactive       | interactive batch
            standard, batch          | interactive standard batch
            urgent, interactive, low | urgent interactive batch low
            """)
    void classesRankAsWrittenWithInteractiveAheadOfBatch(String written, String ranked) throws Exception {
        assertThat(load(ONE_CHANNEL + "classes: {" + written + "}").policy().classes())
                .extracting(ClassConfig::name)
                .containsExactly(ranked.split(" ", -1));
    }

    @Test
    void theDataFolderComesFromTheFileAndThenTheEnvironment() throws Exception {
        env.put("HEADGATE_DATA_DIR", path("from-env"));

        assertThat(load(ONE_CHANNEL).storage().dataDir()).isEqualTo(path("from-env"));
        assertThat(load(ONE_CHANNEL + "data_dir: own").storage().dataDir()).isEqualTo(path("own"));
    }

    @Test
    void thePolicyAndTheAdminSectionLoadWithoutTheSecrets() throws Exception {
        String yaml = ONE_CHANNEL + """
                    api_key: ${UNSET}
                listen: 0.0.0.0:8080
                tls: {cert_file: none.pem, key_file: none.pem}
                admin: {listen: "0.0.0.0:9090", token: "${UNSET}"}
                clients: [{name: web, key: "${UNSET}"}, {name: jobs, key_file: none, class: batch}]
                cluster: {redis: "${UNSET}"}
                """;

        assertThat(source(yaml).loadPolicy().clients())
                .extracting(ClientConfig::priorityClass)
                .containsExactly("interactive", "batch");
        assertThat(source(yaml + "retries: nonsense\ntypo: 1").loadAdmin())
                .isEqualTo(new AdminConfig(new ListenerConfig("0.0.0.0", 9090, null), null));
    }

    @Test
    void loadsTenThousandClientsThatShareAnAnchor() throws Exception {
        StringBuilder yaml = new StringBuilder("x-team: &team {class: batch, limits: {rpm: 60}}\nchannels:\n");
        for (int i = 0; i < 100; i++) {
            yaml.append("  - {name: c%d, provider: vllm, base_url: \"http://127.0.0.1:9/v1\"}\n".formatted(i));
        }
        yaml.append("clients:\n");
        for (int i = 0; i < 10_000; i++) {
            yaml.append("  - {<<: *team, name: team-%d, key: key-%d}\n".formatted(i, i));
        }

        Policy policy = load(yaml.toString()).policy();

        assertThat(policy.channels()).hasSize(100);
        assertThat(policy.clients())
                .hasSize(10_000)
                .allMatch(client -> client.limits().rpm() == 60);
    }

    private String path(String name) {
        return folder.resolve(name).toString();
    }

    private static String apiKey(GatewayConfig config) {
        return config.policy().channels().get(0).endpoint().apiKey().value();
    }
}
