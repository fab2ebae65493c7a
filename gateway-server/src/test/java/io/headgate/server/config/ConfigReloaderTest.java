package io.headgate.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.status.ReloadResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigReloaderTest extends ConfigFixture {
    private static final String HEAVIER = ONE_CHANNEL + "    weight: 25\n";

    private final List<GatewayConfig> applied = new CopyOnWriteArrayList<>();
    private ConfigReloader reloader;

    @AfterEach
    void stop() {
        reloader.close();
    }

    @Test
    void appliesASaveByItself() throws Exception {
        watch(source(ONE_CHANNEL));
        reloader.start();

        Files.writeString(file(), HEAVIER);

        await().until(() -> !applied.isEmpty());
        assertThat(channel().weight()).isEqualTo(25);
    }

    @Test
    void appliesAFileRenamedOverTheOldOneEvenWithTheSameSizeAndTime() throws Exception {
        watch(source(HEAVIER));
        Path next = Files.writeString(folder.resolve("next"), HEAVIER.replace("25", "26"));
        Files.setLastModifiedTime(next, Files.getLastModifiedTime(file()));

        Files.move(next, file(), StandardCopyOption.ATOMIC_MOVE);
        pollUntilQuiet();

        assertThat(channel().weight()).isEqualTo(26);
    }

    @Test
    void followsAConfigMapsLinkSwap() throws Exception {
        Files.writeString(Files.createDirectory(folder.resolve("..1")).resolve("channels.yaml"), ONE_CHANNEL);
        Files.writeString(Files.createDirectory(folder.resolve("..2")).resolve("channels.yaml"), HEAVIER);
        Files.createSymbolicLink(folder.resolve("..data"), Path.of("..1"));
        Files.createSymbolicLink(file(), Path.of("..data/channels.yaml"));
        watch(ConfigSource.of(file(), env));

        Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of("..2"));
        Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
        pollUntilQuiet();

        assertThat(channel().weight()).isEqualTo(25);
    }

    @Test
    void appliesAKeyFileThatAppearsAfterTheConfigThatNamesIt() throws Exception {
        watch(source(ONE_CHANNEL));

        Files.writeString(file(), ONE_CHANNEL + "    api_key_file: key\n");
        pollUntilQuiet();
        assertThat(reloader.current()).isFalse();

        Files.writeString(folder.resolve("key"), "rotated\n");
        pollUntilQuiet();
        assertThat(channel().endpoint().apiKey().value()).isEqualTo("rotated");
        assertThat(reloader.current()).isTrue();
    }

    @Test
    void waitsWhileTheFileIsStillGrowingAndThenAppliesItOnce() throws Exception {
        watch(source(ONE_CHANNEL));
        StringBuilder growing = new StringBuilder(ONE_CHANNEL);
        for (int i = 0; i < 5; i++) {
            Files.writeString(file(), growing.append("# more\n"));
            assertThat(reloader.changeHasSettled()).isFalse();
            assertThat(reloader.changeHasSettled()).isFalse();
        }

        pollUntilQuiet();
        pollUntilQuiet();

        assertThat(applied).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "channels:, the file is empty",
        "provider, provider: is missing",
        "clients:, any key would be accepted",
        "admin:, the admin API would be open",
        "77, cut short"
    })
    void aTruncatedFileChangesNothingAndSaysWhy(String cutBefore, String says) throws Exception {
        String whole = ONE_CHANNEL + "clients: [{name: a, key: k}]\nadmin: {token: t}\nmax_connections: 1077\n";
        watch(source(whole));

        Files.writeString(file(), whole.substring(0, whole.indexOf(cutBefore)));

        assertThat(reloader.reload().problems()).anyMatch(problem -> problem.contains(says));
        assertThat(applied).isEmpty();
        assertThat(reloader.current()).isFalse();
    }

    @Test
    void aFileThatOnlyLostItsLastLinesIsGivenLongerToBeFinished() throws Exception {
        watch(source(HEAVIER));

        Files.writeString(file(), ONE_CHANNEL.strip());
        for (int i = 0; i < ConfigReloader.QUIET_POLLS_IF_SHORTENED; i++) {
            assertThat(reloader.changeHasSettled()).isFalse();
        }

        assertThat(reloader.changeHasSettled()).isTrue();
        assertThat(reloader.reload().applied()).isTrue();
    }

    @Test
    void movingTheListenerToLoopbackDoesNotOpenTheOneThatIsRunning() throws Exception {
        watch(source(ONE_CHANNEL + "listen: 0.0.0.0:8080\nclients: [{name: a, key: k}]\n"));

        Files.writeString(file(), ONE_CHANNEL + "listen: 127.0.0.1:8080\n");

        assertThat(reloader.reload().applied()).isFalse();
    }

    @Test
    void settingsThatNeedARestartKeepTheirRunningValuesAndAreNamed() throws Exception {
        writePemFiles();
        GatewayConfig initial = watch(source(ONE_CHANNEL));

        Files.writeString(file(), HEAVIER + """
                listen: 127.0.0.1:1
                admin: {tls: {cert_file: cert.pem, key_file: key.pem}}
                data_dir: elsewhere
                cluster: {redis: "redis://127.0.0.1:9"}
                tracing: {otlp_endpoint: "http://127.0.0.1:9"}
                """);

        assertThat(reloader.reload())
                .isEqualTo(
                        new ReloadResult(List.of(), List.of("listen", "admin.tls", "data_dir", "cluster", "tracing")));
        assertThat(channel().weight()).isEqualTo(25);
        assertThat(applied.get(0))
                .usingRecursiveComparison()
                .ignoringFields("policy")
                .isEqualTo(initial);
    }

    @Test
    void theGatewayCanRefuseAConfig() throws Exception {
        ConfigSource source = source(ONE_CHANNEL);
        reloader = new ConfigReloader(source, source.load(), config -> {
            throw new IllegalArgumentException("the certificate does not match its key");
        });

        assertThat(reloader.reload().problems()).containsExactly("the certificate does not match its key");
        assertThat(reloader.current()).isFalse();
    }

    private GatewayConfig watch(ConfigSource source) throws ConfigException {
        GatewayConfig initial = source.load();
        reloader = new ConfigReloader(source, initial, applied::add);
        return initial;
    }

    private void pollUntilQuiet() {
        for (int i = 0; i <= ConfigReloader.QUIET_POLLS; i++) {
            if (reloader.changeHasSettled()) {
                reloader.reload();
            }
        }
    }

    private ChannelConfig channel() {
        return applied.get(applied.size() - 1).policy().channels().get(0);
    }
}
