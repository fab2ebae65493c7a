package io.headgate.server.memory;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnerJournalTest {
    private static final Owner OWNER = new Owner("main", "web", 120);

    @TempDir
    Path folder;

    private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    private final List<IOException> failures = new CopyOnWriteArrayList<>();

    private StateOwners open() {
        return new OwnerJournal(folder.resolve("owners.jsonl"), writer, failures::add, null).owners();
    }

    @AfterEach
    void finishWriting() throws InterruptedException {
        writer.shutdown();
        assertThat(writer.awaitTermination(30, SECONDS)).isTrue();
        assertThat(failures).isEmpty();
    }

    @Test
    void opensFormatVersion1AndKeepsWhatPrecedesATornLine() throws Exception {
        Files.writeString(folder.resolve("owners.jsonl"), """
                {"version":1}
                [8830340303854924255,"main","web",120]
                [7,"ma""");
        assertThat(open().find(StateOwners.keyOf("resp_1"))).isEqualTo(OWNER);
    }

    @Test
    void theOwnersLastUsedSurviveARestart() throws Exception {
        StateOwners owners = open();
        for (long key = 0; key <= 2 * StateOwners.CAPACITY; key++) {
            owners.remember(key, OWNER);
            assertThat(owners.find(1)).isEqualTo(key == 0 ? null : OWNER);
        }
        finishWriting();
        StateOwners reopened = open();
        assertThat(reopened.find(0)).isNull();
        assertThat(reopened.find(1)).isEqualTo(OWNER);
        assertThat(reopened.find(2 * StateOwners.CAPACITY)).isEqualTo(OWNER);
    }
}
