package io.headgate.server.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.LoggerContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NonBlockingAppenderTest {
    private final CompletableFuture<Void> unblocked = new CompletableFuture<>();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream() {
        @Override
        public void write(byte[] bytes) {
            unblocked.join();
            write(bytes, 0, bytes.length);
        }
    };
    private final NonBlockingAppender appender = new NonBlockingAppender(out);
    private final ch.qos.logback.classic.Logger log = new LoggerContext().getLogger("test");

    @BeforeEach
    void start() {
        appender.start();
        log.addAppender(appender);
    }

    @Test
    void aCallersTextCannotForgeALine() {
        unblocked.complete(null);
        log.warn("model {}", "x\r\n2027-01-02T00:00:00.000Z ERROR forged\u001b[2J", new IOException("y\nforged"));
        appender.flush();

        List<String> lines = out.toString(UTF_8).lines().toList();
        assertThat(lines.get(0)).matches("\\d{4}-\\S+Z WARN  model x");
        assertThat(lines.get(1)).endsWith("forged?[2J");
        assertThat(lines.subList(1, lines.size())).allMatch(line -> line.startsWith("    | "));
    }

    @Test
    void aBlockedOutputShowsUntilItTakesTheLine() {
        log.info("an entry");
        await().until(() -> appender.blockedNanos() > 0);

        unblocked.complete(null);
        await().until(() -> appender.blockedNanos() == 0);
    }

    @Test
    void aBlockedOutputDropsLinesAndSaysHowMany() {
        int lines = 3 * NonBlockingAppender.CAPACITY;
        for (int i = 0; i < lines; i++) {
            log.info("an entry");
        }
        assertThat(appender.dropped()).isGreaterThanOrEqualTo(NonBlockingAppender.CAPACITY);

        unblocked.complete(null);
        appender.flush();
        String text = out.toString(UTF_8);
        assertThat(text.lines().filter(line -> line.endsWith("an entry")).count())
                .isEqualTo(lines - appender.dropped());
        assertThat(text).contains("lines of this log were lost");
    }
}
