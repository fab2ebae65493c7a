package io.headgate.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.provider.Profiles;
import io.headgate.core.provider.ProviderProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Keeps the schema, the examples and the manual true of the loader. No gateway is started. */
class ShippedFilesTest extends ConfigFixture {
    private static final JsonMapper JSON = new JsonMapper();

    private JsonNode schemaTree;
    private Schema schema;
    private JsonNode everySetting;

    /** The schema of each map with fixed keys in {@link #everySetting}, by that map's JSON pointer. */
    private final Map<String, JsonNode> sections = new LinkedHashMap<>();

    @BeforeEach
    void readSchema() throws IOException {
        schemaTree = JSON.readTree(shipped("config/channels.schema.json"));
        schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(schemaTree);
        everySetting = tree(everySetting());
        findSections("", schemaTree);
    }

    @Test
    void theSchemaTheLoaderAndTheManualHaveTheSameKeys() throws IOException {
        String manual = shipped("docs/configuration.md");
        assertThat(sections).containsKeys("", "/channels/0/limits", "/classes/batch", "/tls");
        for (Map.Entry<String, JsonNode> section : sections.entrySet()) {
            JsonNode withStranger = changed(section.getKey(), "qqqqqqqq", 1);
            String advice = problems(withStranger.toString()).get(0);
            List<String> loaderKeys =
                    List.of(advice.replaceAll(".*use one of: ", "").split(", ", -1));

            assertThat(section.getValue().get("properties").propertyNames())
                    .containsExactlyInAnyOrderElementsOf(loaderKeys);
            assertThat(schema.validate(withStranger)).isNotEmpty();
            assertThat(loaderKeys).allSatisfy(key -> assertThat(manual).contains("`" + key + "`"));
        }
    }

    @Test
    void theSchemaAndTheLoaderHaveTheSameRangesAndRequiredKeys() throws IOException {
        for (Map.Entry<String, JsonNode> section : sections.entrySet()) {
            for (Map.Entry<String, JsonNode> key :
                    section.getValue().get("properties").properties()) {
                JsonNode rule = key.getValue();
                if (rule.has("maximum")) {
                    double min = rule.get("minimum").doubleValue();
                    double max = rule.get("maximum").doubleValue();
                    assertVerdict(true, changed(section.getKey(), key.getKey(), min));
                    assertVerdict(true, changed(section.getKey(), key.getKey(), max));
                    assertVerdict(false, changed(section.getKey(), key.getKey(), min - 1));
                    assertVerdict(false, changed(section.getKey(), key.getKey(), max + 1));
                }
            }
            for (JsonNode required : section.getValue().path("required")) {
                JsonNode without = everySetting.deepCopy();
                ((ObjectNode) without.at(section.getKey())).remove(required.asString());
                assertVerdict(false, without);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | queue: {max_calls: "5_000", max_bytes: 1.5 GiB}
            true  | queue: {max_calls: "${UNSET:-5}"}
            false | queue: {max_calls: many}
            false | queue: {max_calls: 1.5}
            false | queue: {max_bytes: 1 ton}
            true  | shutdown_grace: 0
            true  | shutdown_grace: 1m 30s
            false | shutdown_grace: 30
            true  | listen: 9090
            false | listen: localhost
            true  | x-notes: anything
            true  | clients:
            true  | clients: [{name: 7, key: [12345, b]}]
            false | clients: [{name: a}]
            false | clients: [{name: a b, key: k}]
            false | cluster: {replicas: 2}
            false | tracing: {otlp_endpoint: collector}
            """)
    void theSchemaAndTheLoaderAgreeOnHowValuesAreWritten(boolean valid, String line) throws IOException {
        assertVerdict(valid, tree(ONE_CHANNEL + line));
    }

    @Test
    void theSchemaAndTheManualListEveryProfile() throws IOException {
        List<String> listed = new ArrayList<>();
        sections.get("/channels/0")
                .at("/properties/provider/anyOf/0/enum")
                .forEach(name -> listed.add(name.asString()));
        assertThat(Profiles.all()).extracting(ProviderProfile::name).isEqualTo(listed);
        for (ProviderProfile profile : Profiles.all()) {
            assertVerdict(
                    true, changed("/channels/0", "provider", profile.name().replace('a', 'A')));
            assertThat(shipped("docs/providers.md").lines())
                    .filteredOn(row -> row.startsWith("| `" + profile.name() + "` |"))
                    .singleElement()
                    .asString()
                    .contains(Objects.requireNonNullElse(profile.defaultBaseUrl(), "none"))
                    .contains(Objects.requireNonNullElse(profile.keyVariable(), "| |"));
        }
        assertVerdict(false, changed("/channels/0", "provider", "acme"));
    }

    @Test
    void theExampleNeedsOneKeyAndEveryBlockInItWorks() throws IOException {
        String example = shipped("config/channels.example.yaml");
        env.put("OPENAI_API_KEY", "k");
        assertVerdict(true, tree(example));

        String uncommented = example.substring(example.indexOf("listen:")).replaceAll("(?m)^# ", "");
        setVariablesOf(uncommented);
        assertThat(tree(uncommented).get("channels")).hasSize(4);
        assertVerdict(true, tree(uncommented));
    }

    @Test
    void theImagesConfigIsValid() throws IOException {
        String config = shipped("docker/headgate/channels.yaml");
        setVariablesOf(config);

        assertVerdict(true, tree(config));
    }

    @Test
    void theKubernetesConfigIsValidAndItsPodOutlivesTheShutdown() throws Exception {
        List<JsonNode> manifests = new ArrayList<>();
        new Yaml()
                .loadAll(shipped("docker/kubernetes/headgate.yaml"))
                .forEach(one -> manifests.add(JSON.valueToTree(one)));
        String yaml = manifests.get(0).at("/data/channels.yaml").asString().replace("/run/secrets/headgate/", "");
        for (String secret : List.of("admin-token", "openai-key", "client-key")) {
            Files.writeString(folder.resolve(secret), secret);
        }
        setVariablesOf(yaml);

        GatewayConfig config = load(yaml);

        JsonNode deployment = manifests.get(1).get("spec");
        JsonNode pod = deployment.at("/template/spec");
        long pause = pod.at("/containers/0/lifecycle/preStop/exec/command/1").asLong();
        assertThat(Duration.ofSeconds(pod.get("terminationGracePeriodSeconds").asLong()))
                .isGreaterThan(config.proxy().shutdownGrace().plusSeconds(pause));
        assertThat(config.cluster().replicas())
                .isEqualTo(deployment.get("replicas").asInt());
    }

    private void assertVerdict(boolean valid, JsonNode config) throws IOException {
        List<String> problems = problems(config.toString());
        assertThat(problems.isEmpty())
                .as("the loader on %s: %s", config, problems)
                .isEqualTo(valid);
        List<?> errors = schema.validate(config);
        assertThat(errors.isEmpty()).as("the schema on %s: %s", config, errors).isEqualTo(valid);
    }

    private void findSections(String pointer, JsonNode ruleOrReference) {
        JsonNode rule = ruleOrReference.has("$ref")
                ? schemaTree.at(ruleOrReference.get("$ref").asString().substring(1))
                : ruleOrReference;
        if (rule.has("properties") && everySetting.at(pointer).isObject()) {
            sections.put(pointer, rule);
        }
        if (rule.has("items")) {
            findSections(pointer + "/0", rule.get("items"));
        }
        everySetting.at(pointer).propertyNames().forEach(key -> {
            JsonNode named = rule.path("properties").path(key);
            findSections(pointer + "/" + key, named.isObject() ? named : rule.path("additionalProperties"));
        });
    }

    private JsonNode changed(String section, String key, Object value) {
        JsonNode copy = everySetting.deepCopy();
        ((ObjectNode) copy.at(section)).set(key, JSON.valueToTree(value));
        return copy;
    }

    private void setVariablesOf(String yaml) {
        Pattern.compile("\\$\\{(\\w+)}").matcher(yaml).results().forEach(name -> env.put(name.group(1), name.group(1)));
    }

    private static JsonNode tree(String yaml) {
        return JSON.valueToTree(new Yaml().<Object>load(yaml));
    }

    private static String shipped(String path) throws IOException {
        return Files.readString(ROOT.resolve(path));
    }
}
