package io.headgate.server.config;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.headgate.core.config.GatewayConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

/** A folder with a channels.yaml in it, and an environment. */
abstract class ConfigFixture {
    static final Path ROOT = Path.of(System.getProperty("headgate.root"));
    static final String ONE_CHANNEL = """
            channels:
              - name: main
                provider: openai
                base_url: http://127.0.0.1:9/v1
            """;

    final Map<String, String> env = new HashMap<>();

    @TempDir
    Path folder;

    Path file() {
        return folder.resolve("channels.yaml");
    }

    ConfigSource source(String yaml) throws IOException {
        Files.writeString(file(), yaml);
        return ConfigSource.of(file(), env);
    }

    GatewayConfig load(String yaml) throws IOException, ConfigException {
        return source(yaml).load();
    }

    /** With the folder's name taken out; none if the config loads. */
    List<String> problems(String yaml) throws IOException {
        ConfigException refusal = catchThrowableOfType(ConfigException.class, source(yaml)::load);
        return refusal == null
                ? List.of()
                : refusal.problems().stream()
                        .map(problem ->
                                problem.replace(folder + folder.getFileSystem().getSeparator(), ""))
                        .toList();
    }

    /** A config that uses every section, with the files that it names written beside it. */
    String everySetting() throws IOException {
        writePemFiles();
        Files.writeString(folder.resolve("token"), "admin-token\n");
        return Files.readString(ROOT.resolve("gateway-server/src/test/resources/every-setting.yaml"));
    }

    /** The loader checks that a PEM file is whole, and leaves its contents to the TLS library. */
    void writePemFiles() throws IOException {
        Files.writeString(folder.resolve("cert.pem"), "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n");
        Files.writeString(folder.resolve("key.pem"), "-----BEGIN PRIVATE KEY-----\n-----END PRIVATE KEY-----\n");
    }
}
