package io.headgate.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigProblemsTest extends ConfigFixture {
    private static final String KEY = "sk-marker0123456789abcdefghijklmnopqrstuvwxyz";

    @Test
    void anEmptyKeyOrBaseUrlIsNoWayToCallAHostedProviderWithoutAKey() throws IOException {
        assertThat(problems("channels: [{name: a, provider: openai, base_url: '${UNSET:-}'}]"))
                .singleElement()
                .asString()
                .contains("api_key: is missing");
        env.put("OPENAI_API_KEY", "k");
        assertThat(problems("channels: [{name: a, provider: openai, api_key: ''}]"))
                .singleElement()
                .asString()
                .contains("is empty; give a key, or remove the line to use OPENAI_API_KEY");
    }

    @Test
    void reportsEveryProblemAtOnceWithItsLineKeyAndFix() throws Exception {
        assertThat(problems("""
                channels:
                  - name: main
                    provider: opnai
                    api_key: ${UNSET}
                    limits: {rmp: 5, tpn: 5}
                    baseURL: http://127.0.0.1:9
                classes:
                  batch: {max_wait: 30}
                clients:
                  - {name: web, key: k, class: bacth}
                """))
                .containsExactly(
                        "channels.yaml:3: channels[0].provider: unknown provider \"opnai\"; did you mean \"openai\"?",
                        "channels.yaml:4: channels[0].api_key: the environment variable UNSET is not set, or is empty;"
                                + " set it",
                        "channels.yaml:5: channels[0].limits.rmp: unknown key; did you mean \"rpm\"?",
                        "channels.yaml:5: channels[0].limits.tpn: unknown key; did you mean \"tpm\"?",
                        "channels.yaml:6: channels[0].baseURL: unknown key; did you mean \"base_url\"?",
                        "channels.yaml:8: classes.batch.max_wait: expected a duration with its unit, such as 500ms,"
                                + " 10s or 4m, but found \"30\"",
                        "channels.yaml:10: clients[0].class: unknown class \"bacth\"; did you mean \"batch\"?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            name: again                        | is already set on line 2
            limits: {tpm: 200.000}             | a whole number
            limits: {tpm: "200,000"}           | a whole number
            limits: {tpm: 200,000}             | a comma ended the number
            limits: {rpm: 010}                 | a whole number
            limits: {rpm: 0}                   | a number from 1 to
            limits: {rpm: 1e99}                | a number from 1 to
            limits: 500                        | `key: value` pairs
            weight: 0,5                        | written like 0.5
            weight: [1]                        | expected one value, but found a list
            models: []                         | includes no model
            models: gpt-5, gpt-4o              | write several as [one, another]
            models: [*]                        | put quotes around a value that starts with *
            models: ["*", !claude* ]           | put quotes around a value that starts with !
            models: {"gpt-*": "my-*"}          | without *
            account: a/b                       | rename it
            api_key: $KEY                      | needs braces
            api_key: ${KEY:other}              | write a variable as
            api_key: “k”                       | curly quote
            api_key_file: none.txt             | none.txt: there is no such file
            ca_file: channels.yaml             | no whole CERTIFICATE block
            headers: {Content-Length: 1}       | the gateway sets this header itself
            headers: {Transfer-Encoding: gzip} | the gateway sets this header itself
            headers: {x-a: "1\\r\\nx-b: 2"}    | line break
            headers: {x-a: 1, X-A: 2}          | another letter case
            headers: {x-a: ${KEY}}             | put quotes around a variable
            timeouts: {connect: 0s}            | from 1ms to 24h
            """)
    void refusesAChannelSettingThatIsWrongOrAmbiguous(String line, String says) throws Exception {
        assertThat(problems(ONE_CHANNEL + "    " + line + "\n"))
                .singleElement()
                .asString()
                .startsWith("channels.yaml:5: ")
                .contains(says);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            listen: 0.0.0.0:8080                                 | there are no `clients`
            listen: ":8080"                                      | there are no `clients`
            listen: 127.0.0.1:80800                              | a port up to 65535
            listen: localhost:8081                               | would both use port 8081
            admin: {listen: "0.0.0.0:8081"}                      | the admin listener is not on loopback
            admin: {listen: "0.0.0.0:8081", token: "${UNSET:-}"} | the admin listener is not on loopback
            clinets: &c []                                       | did you mean "clients"
            clients: {web: {key: k}}                             | expected a list
            clients: [web]                                       | `key: value` pairs
            clients: [{name: web}]                               | give key, key_file or key_sha256
            clients: [{name: a, key_sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855}] | hash of an empty key
            clients: [{name: web, key: ""}]                      | is empty
            clients: [{name: "..", key: k}]                      | rename it
            clients: [{name: a, key: k}, {name: a, key: j}]      | already used on line 5
            clients: [{name: a, key: k}, {name: b, key: k}]      | the same key as on line 5
            clients: [{name: a, key: k, resources_channel: man}] | did you mean "main"
            classes: {Batch: }                                   | write batch
            classes: {a: {min_share: 0.6}, b: {min_share: 0.6}}  | add up to more than 1
            routes: {a: {degrade_to: a}}                         | own model
            prices: {a: {input: 1}}                              | prices.a.output: is missing
            cors_origins: "*"                                    | would let any web page
            cors_origins: https://a.example/page                 | with no path
            cluster: {namespace: eu}                             | cluster.redis: is missing
            max_body_size: 64                                    | such as 64MB
            """)
    void refusesATopLevelSettingThatIsWrongOrUnsafe(String line, String says) throws Exception {
        assertThat(problems(ONE_CHANNEL + line))
                .singleElement()
                .asString()
                .startsWith("channels.yaml:5: ")
                .contains(says);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            openai-compatible |                                         | has no default
            azure             | http://127.0.0.1:9/openai/deployments/d | needs ?api-version
            openai            | http://127.0.0.1:9/v1/chat/completions  | remove /chat/completions
            openai            | 127.0.0.1/v1                            | must start with http
            openai            | http://u:p@127.0.0.1:9                  | user name or password
            openai            | http://localhost:8080/v1                | own address
            """)
    void refusesABaseUrlThatCannotWork(String provider, String url, String says) throws Exception {
        assertThat(problems("channels: [{name: a, provider: %s, base_url: \"%s\"}]"
                        .formatted(provider, url == null ? "" : url)))
                .singleElement()
                .asString()
                .contains("channels[0].base_url", says);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "    api_key: \"%s",
                "    api_key: *%s",
                "    api_key: !%s x",
                "    api_key: %s: x",
                "    api_key: %s\u00a0x",
                "    apikey: %s",
                "    api_key:%s\n    weight: 1",
                "    api_key_file: %s",
                "    weight: 1\n      %s",
                "    weight: ${KEY}",
                "    ca_file: ${KEY}",
                "    headers: {Authorization Bearer %s}",
                "clients: [{name: a, key:%s}]",
                "clients: [{name: a, key: old, %s}]",
                "clients: [{name: a, key_sha256: %s}]",
                "clients: [{name: a, key: %1$s}, {name: b, key: %1$s}]",
                "cluster: {redis: \"http://:%s@127.0.0.1\"}",
                "cluster: {redis: \"redis://:%s%%zz@127.0.0.1\"}",
                "tracing: {otlp_endpoint: \"http://127.0.0.1/?key=%s x\"}"
            })
    void neverPrintsAKeyWhereverItWasTyped(String line) throws Exception {
        env.put("KEY", KEY);

        assertThat(problems(ONE_CHANNEL + line.formatted(KEY)))
                .isNotEmpty()
                .noneMatch(problem -> problem.contains("marker"));
    }

    @Test
    void saysWhyAFileCannotBeRead() throws Exception {
        assertThat(problems("# nothing\n")).singleElement().asString().contains("the file is empty");
        assertThat(problems("channels:\n\t- name: a"))
                .singleElement()
                .asString()
                .contains(":2:", "indent with spaces");

        assertThat(problems("listen:\u00a08080\n" + ONE_CHANNEL))
                .singleElement()
                .asString()
                .contains("line 1 has a no-break");

        Files.writeString(file(), "# café\n" + ONE_CHANNEL, StandardCharsets.ISO_8859_1);
        assertThatThrownBy(ConfigSource.of(file(), env)::load).hasMessageContaining("save it as UTF-8");
        assertThatThrownBy(ConfigSource.of(folder.resolve("none.yaml"), env)::load)
                .hasMessageEndingWith("none.yaml: cannot be read: there is no such file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"channels: &a [*a]", "channels: [&a {<<: *a}]", "&a {<<: [*a], channels: *a}"})
    void refusesAnAnchorThatHoldsItself(String yaml) throws Exception {
        assertThat(problems(yaml)).isNotEmpty();
    }

    @Test
    void anyDamageGivesAConfigOrProblemsAndNeverACrash() throws Exception {
        Random random = new Random(6);
        String whole = ONE_CHANNEL + """
                    limits: &l {rpm: 5}
                    models: {a: b}
                clients: [{name: a, key: ["${K:-k}"], limits: {<<: *l}}]
                classes: {batch: {max_wait: 1m}}
                listen: "[::1]:0"
                max_body_size: 1MB
                """;
        String marks = " \n\t:,-[]{}\"'*&!$#%.019\\/?|>~<";
        for (int i = 0; i < 600; i++) {
            StringBuilder damaged = new StringBuilder(whole);
            random.ints(1 + random.nextInt(3), 0, whole.length())
                    .forEach(at -> damaged.setCharAt(at, marks.charAt(random.nextInt(marks.length()))));

            assertThat(problems(damaged.toString())).allMatch(problem -> problem.startsWith("channels.yaml"));
        }
    }
}
