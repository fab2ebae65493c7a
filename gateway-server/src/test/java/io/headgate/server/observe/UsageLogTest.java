package io.headgate.server.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.headgate.admin.traffic.CallJson;
import io.headgate.core.call.CallRecord;
import io.headgate.core.config.Price;
import io.headgate.core.config.StorageConfig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

class UsageLogTest {
    @TempDir
    Path folder;

    private Map<String, Price> prices = Map.of();

    private byte[] line(CallRecord call) {
        return CallJson.line(call, prices);
    }

    private UsageLog open(StorageConfig storage) {
        return UsageLog.open(storage, 8080);
    }

    private UsageLog open(Path file) {
        return open(new StorageConfig(folder.toString(), file.toString(), 100 << 20, 1 << 30));
    }

    @Test
    void writesVersionOneOfTheFormat() throws IOException {
        prices = Map.of("gpt-5-mini", new Price(2, 0.5, 2.5, 10));
        try (UsageLog log = open(StorageConfig.in(folder.resolve("new").toString()))) {
            log.record(line(TestCalls.RETRIED_STREAM));
            log.record(line(TestCalls.refused("text-embedding-3-small")));
        }
        try (InputStream fixture = UsageLogTest.class.getResourceAsStream("/usage-v1.jsonl")) {
            assertThat(Files.readString(folder.resolve("new/usage-8080.jsonl")))
                    .isEqualTo(new String(fixture.readAllBytes(), UTF_8));
        }
    }

    @Test
    void aCallersTextStaysInItsLineAndShowsWithoutAFlush() throws IOException {
        Path file = folder.resolve("usage.jsonl");
        String model = "x\"}\n{\"v\":1,\"client\":\"forged\ud800";
        try (UsageLog log = open(file)) {
            log.record(line(TestCalls.refused(model)));
            await().until(() -> Files.exists(file) && Files.readString(file).endsWith("\n"));
        }
        assertThat(Files.readAllLines(file)).hasSize(1);
        assertThat(new JsonMapper().readTree(file.toFile()).get("model").asString())
                .isEqualTo(model);
    }

    @ParameterizedTest
    @ValueSource(strings = {"logs", "logs (50%d)"})
    void rotatesAndKeepsWithinTheTotal(String name) throws IOException {
        Path logs = Files.createDirectory(folder.resolve(name));
        Files.writeString(logs.resolve("usage-8080.jsonl.4"), "from when the total was larger");
        StorageConfig storage = new StorageConfig(logs.toString(), null, 10_000, 30_000);
        try (UsageOutput output =
                new UsageOutput(logs.resolve("usage-8080.jsonl").toString(), storage)) {
            for (int i = 0; i < 100; i++) {
                output.write(line(TestCalls.RETRIED_STREAM));
            }
        }
        try (Stream<Path> files = Files.list(logs)) {
            assertThat(files.toList())
                    .allSatisfy(file -> assertThat(Files.size(file)).isLessThan(12_000))
                    .map(file -> file.getFileName().toString())
                    .containsExactlyInAnyOrder(
                            "usage-8080.jsonl", "usage-8080.jsonl.1", "usage-8080.jsonl.2", "usage-8080.jsonl.3");
        }
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void itsOwnRotationIsNotTakenForAMoveButAnothersIs() throws IOException {
        Path file = folder.resolve("usage.jsonl");
        StorageConfig storage = new StorageConfig(folder.toString(), file.toString(), 10_000, 30_000);
        try (UsageOutput output = new UsageOutput(file.toString(), storage)) {
            output.write(new byte[10_001]);
            output.write(line(TestCalls.RETRIED_STREAM));
            assertThat(folder.resolve("usage.jsonl.1")).exists();
            assertThat(output.hasMoved()).isFalse();

            Files.move(file, folder.resolve("moved"));
            assertThat(output.hasMoved()).isTrue();
        }
    }

    @Test
    void aRotationThatFailsIsReportedOnceAndLosesNothing() throws IOException {
        Path file = folder.resolve("usage.jsonl");
        Files.createDirectories(folder.resolve("usage.jsonl.1/in-the-way"));
        ListAppender<ILoggingEvent> warnings = new ListAppender<>();
        warnings.start();
        Logger logger = (Logger) LoggerFactory.getLogger(NumberedFiles.class);
        logger.addAppender(warnings);
        try (UsageOutput output =
                new UsageOutput(file.toString(), new StorageConfig(folder.toString(), null, 1000, 1000))) {
            for (int i = 0; i < 4; i++) {
                output.write(new byte[2000]);
            }
        } finally {
            logger.detachAppender(warnings);
        }
        assertThat(file).hasSize(8000);
        assertThat(warnings.list).singleElement().asString().contains("Cannot rotate");
    }

    @Test
    void aLogThatIsDeletedIsBegunAgain() throws IOException {
        Path file = folder.resolve("usage.jsonl");
        try (UsageLog log = open(file)) {
            log.record(line(TestCalls.RETRIED_STREAM));
            await().until(() -> Files.exists(file) && Files.size(file) > 0);
            Files.delete(file);
            log.record(line(TestCalls.RETRIED_STREAM));
        }
        assertThat(Files.readAllLines(file)).hasSize(1);
    }

    @Test
    void halfALineFromACrashDoesNotSpoilTheNext() throws IOException {
        Path file = Files.writeString(folder.resolve("usage.jsonl"), "{\"v\":1,\"ti");
        try (UsageLog log = open(file)) {
            log.record(line(TestCalls.RETRIED_STREAM));
        }
        assertThat(Files.readAllLines(file)).hasSize(2).last().asString().startsWith("{\"v\":1,\"time\"");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDiskIsCountedAndNotedOnceThereIsRoom() throws IOException {
        Path file = Files.createSymbolicLink(folder.resolve("usage.jsonl"), Path.of("/dev/full"));
        try (UsageLog log = open(file)) {
            for (int i = 0; i < 3; i++) {
                log.record(line(TestCalls.RETRIED_STREAM));
            }
            await().until(log::dropped, dropped -> dropped == 3);

            Files.delete(file);
            log.record(line(TestCalls.RETRIED_STREAM));
        }
        List<String> lines = Files.readAllLines(file);
        assertThat(lines).hasSize(2);
        assertThat(lines.get(0)).endsWith("\"event\":\"dropped\",\"records\":3}");
    }

    @Test
    void aFolderThatCannotBeMadeIsCounted() throws IOException {
        try (UsageLog log = open(Files.createFile(folder.resolve("a-file")).resolve("usage.jsonl"))) {
            log.record(line(TestCalls.RETRIED_STREAM));
            await().until(log::dropped, dropped -> dropped == 1);
        }
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void aBlockedOutputStallsNobodyAndEveryRecordIsWrittenOrCounted() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        // A line is longer than this, so the calls fill the queue three times.
        int fits = UsageLog.CAPACITY_BYTES / 250;
        int calls = 3 * fits;
        CallRecord call = TestCalls.refused("m");
        UsageLog log = open(pipe);
        for (int i = 0; i < calls; i++) {
            log.record(line(call));
        }
        assertThat(log.dropped()).isGreaterThanOrEqualTo(fits);

        try (BufferedReader reader = Files.newBufferedReader(pipe)) {
            assertThat(reader.readLine()).endsWith("\"records\":" + log.dropped() + "}");
            for (long i = log.dropped(); i < calls; i++) {
                assertThat(reader.readLine()).contains("req-2");
            }
            log.close();
            assertThat(reader.readLine()).isNull();
        }
    }
}
