package io.headgate.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "the launcher needs bash")
@DisabledIfSystemProperty(named = "quick", matches = ".*", disabledReason = "-Dquick builds no archive")
class ReleaseArchiveIT {
    @TempDir
    Path folder;

    @Test
    void servesPreparedFromAnyFolderThroughALinkAndStopsCleanly() throws Exception {
        Path home = Files.createDirectory(folder.resolve("my apps"));
        assertThat(exitOf(new ProcessBuilder(
                        "tar", "-xzf", archive().toString(), "-C", home.toString(), "--strip-components=1")))
                .isZero();
        assertThat(home.resolve("headgate.service")).content().contains("/headgate serve");
        assertThat(home.resolve("config/channels.schema.json")).isNotEmptyFile();
        Path link = Files.createSymbolicLink(folder.resolve("headgate"), home.resolve("headgate"));
        Path work = Files.createDirectory(folder.resolve("work"));
        int port = Tools.freePort();
        int adminPort = Tools.freePort();
        assertThat(exitOf(launcher(link, "prepare"))).isZero();

        try (ScriptedProvider provider = new ScriptedProvider()) {
            Files.writeString(
                    work.resolve("channels.yaml"),
                    Files.readString(home.resolve("config/channels.example.yaml"))
                            .replace(":8080", ":" + port)
                            .replace(":8081", ":" + adminPort)
                            .replace("api_key: ${OPENAI_API_KEY}", "base_url: " + provider.url() + "/v1"));
            Path log = folder.resolve("output.log");
            ProcessBuilder serve = launcher(link, "serve")
                    .directory(work.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile());
            serve.environment().put("JAVA_OPTS", "-Xlog:class+load:file=classes.log");
            assertThat(work.resolve("channels.yaml")).content().contains(provider.url());
            Process gateway = serve.start();
            try {
                GatewayProcess.until(
                        () -> !gateway.isAlive() || Files.readString(log).contains("usage log"));
                assertThat(gateway.isAlive()).as(Files.readString(log)).isTrue();

                byte[] call = "{\"model\":\"gpt-5\",\"messages\":[]}".getBytes(UTF_8);
                assertThat(GatewayProcess.send("POST", "http://127.0.0.1:" + port + ScriptedScenario.CHAT, call)
                                .join()
                                .body())
                        .isEqualTo(ScriptedProvider.COMPLETION);
                assertThat(imageHealthCheck(adminPort)).isZero();

                gateway.destroy();
                GatewayProcess.until(() -> !gateway.isAlive());
                assertThat(gateway.exitValue()).isZero();
                assertThat(imageHealthCheck(adminPort)).isNotZero();
                assertThat(work.resolve("headgate-data")).isNotEmptyDirectory();
                assertThat(work.resolve("classes.log"))
                        .content()
                        .contains("server.Gateway source: shared objects file");
            } finally {
                gateway.destroyForcibly();
            }
        }

        // An unpacked upgrade may be older than the cache.
        Files.setLastModifiedTime(home.resolve("headgate.jar"), FileTime.fromMillis(0));
        ProcessBuilder upgraded = launcher(link, "--version").directory(work.toFile());
        upgraded.environment().put("JAVA_OPTS", "-Xlog:class+load:file=upgraded.log");
        assertThat(exitOf(upgraded)).isZero();
        assertThat(work.resolve("upgraded.log")).content().contains("cli.Headgate source: file:");
    }

    @Test
    void stopsAlthoughItsJarHasBeenOverwritten() throws Exception {
        Path jar = Files.copy(Tools.root().resolve("gateway-server/target/headgate.jar"), folder.resolve("old.jar"));
        Files.writeString(folder.resolve("channels.yaml"), """
                listen: 127.0.0.1:0
                admin: {listen: '127.0.0.1:0'}
                channels: [{name: only, provider: openai-compatible, base_url: 'http://127.0.0.1:%d/v1'}]
                """.formatted(Tools.freePort()));
        Path log = folder.resolve("output.log");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process gateway = new ProcessBuilder(java, "-jar", jar.toString(), "serve")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            GatewayProcess.until(() -> Files.readString(log).contains("usage log"));
            Files.writeString(jar, "the next release");

            gateway.destroy();

            GatewayProcess.until(() -> !gateway.isAlive());
        } finally {
            gateway.destroyForcibly();
        }
    }

    @Test
    void anOlderJavaIsNamedAsTheCause() throws Exception {
        Path java =
                Files.createFile(Files.createDirectory(folder.resolve("bin")).resolve("java"));
        assertThat(java.toFile().setExecutable(true)).isTrue();
        Files.writeString(folder.resolve("release"), "JAVA_VERSION=\"21.0.4\"\n");
        Path errors = folder.resolve("errors.log");
        ProcessBuilder launch =
                new ProcessBuilder(Tools.root().resolve("headgate").toString(), "--version");
        launch.environment().put("JAVA_HOME", folder.toString());

        assertThat(launch.redirectError(errors.toFile()).start().waitFor()).isEqualTo(1);
        assertThat(errors).content().contains("needs Java 25");
    }

    private static ProcessBuilder launcher(Path script, String command) {
        ProcessBuilder launcher = new ProcessBuilder(script.toString(), command);
        launcher.environment().keySet().removeIf(name -> !name.equals("PATH"));
        launcher.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return launcher;
    }

    private static Path archive() throws IOException {
        try (Stream<Path> built = Files.list(Tools.root().resolve("gateway-server/target"))) {
            return built.filter(file -> file.toString().endsWith(".tar.gz"))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .orElseThrow();
        }
    }

    private static int imageHealthCheck(int port) throws IOException, InterruptedException {
        ProcessBuilder check =
                new ProcessBuilder(Tools.root().resolve("docker/healthcheck").toString());
        check.environment().put("HEADGATE_HEALTH_PORT", Integer.toString(port));
        return exitOf(check);
    }

    private static int exitOf(ProcessBuilder command) throws IOException, InterruptedException {
        return command.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor();
    }
}
