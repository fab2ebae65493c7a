package io.headgate.it;

import static io.headgate.it.GatewayProcess.until;
import static io.headgate.it.ScriptedScenario.CHAT;
import static io.headgate.it.ScriptedScenario.HELLO;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class BlockedLogIT {
    private static final String DROPPED = "headgate_usage_log_dropped_total";
    private static final String BLOCKED = "headgate_usage_log_blocked_seconds";

    /** More than a pipe and the log's queue hold together. */
    private static final int MOST_CALLS = 200_000;

    @TempDir
    Path folder;

    @Test
    void aFullDiskStallsNoCallAndIsCounted() throws Exception {
        Files.createSymbolicLink(folder.resolve("usage.jsonl"), Path.of("/dev/full"));
        try (ScriptedProvider provider = new ScriptedProvider();
                GatewayProcess gateway = start(provider)) {
            Path stateFile = Files.createDirectories(gateway.dataDir()).resolve("state-" + gateway.port() + ".json");
            Files.createDirectories(stateFile.resolve("in-the-way"));
            for (int i = 0; i < 20; i++) {
                assertThat(gateway.post(CHAT, HELLO).statusCode()).isEqualTo(200);
            }
            until(() -> gateway.metric(DROPPED) == 20);
            until(() -> gateway.metric("headgate_state_save_failures_total") > 0);
            assertThat(gateway.post(CHAT, HELLO).statusCode()).isEqualTo(200);
            assertThat(gateway.output()).containsOnlyOnce("No space left on device");
        }
    }

    @Test
    void aPipeThatNobodyReadsStallsNoCallNorTheShutdownAndIsCounted() throws Exception {
        Path pipe = folder.resolve("usage.jsonl");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        try (RandomAccessFile unread = new RandomAccessFile(pipe.toFile(), "rw");
                ScriptedProvider provider = new ScriptedProvider();
                GatewayProcess gateway = start(provider);
                RawHttp client = RawHttp.connect(gateway.port())) {
            // Refusals are logged too, and fill the queue sooner.
            String hundredCalls = "GET /nothing HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(100);
            for (int calls = 0; calls < MOST_CALLS && gateway.metric(DROPPED) == 0; ) {
                for (int end = calls + 10_000; calls < end; calls++) {
                    client.write(calls % 100 == 0 ? hundredCalls : "");
                    assertThat(client.readResponse().status()).isEqualTo(404);
                }
            }
            assertThat(gateway.metric(DROPPED)).isPositive();
            assertThat(gateway.post(CHAT, HELLO).statusCode()).isEqualTo(200);

            gateway.close();
            assertThat(gateway.process().exitValue()).isZero();
            assertThat(unread.readLine()).contains("unknown_path");
        }
    }

    @Test
    void aBlockedLogShowsBeforeAnyRecordIsLost() throws Exception {
        Path pipe = folder.resolve("usage.jsonl");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        try (ScriptedProvider provider = new ScriptedProvider();
                GatewayProcess gateway = start(provider)) {
            assertThat(gateway.post(CHAT, HELLO).statusCode()).isEqualTo(200);
            until(() -> gateway.metric(BLOCKED) > 0);

            try (BufferedReader reader = Files.newBufferedReader(pipe)) {
                assertThat(reader.readLine()).contains("served");
                until(() -> gateway.metric(BLOCKED) == 0);
            }
            assertThat(gateway.metric(DROPPED)).isZero();
        }
    }

    private GatewayProcess start(ScriptedProvider provider) throws IOException {
        return GatewayProcess.start(folder, """
                channels: [{name: a, provider: openai-compatible, base_url: '%s/v1'}]
                usage_log: {path: usage.jsonl}
                """.formatted(provider.url()));
    }
}
