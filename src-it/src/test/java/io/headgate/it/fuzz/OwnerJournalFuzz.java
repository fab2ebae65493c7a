package io.headgate.it.fuzz;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.headgate.server.memory.OwnerJournal;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.LoggerFactory;

/** No damage to the owners' file keeps a gateway from starting. */
public final class OwnerJournalFuzz {
    static final List<String> SEEDS = List.of(
            "{\"version\":1}\n[8830340303854924255,\"main\",\"web\",120]\n[-7,\"m\\u0061in\",\"\",0]\n[0,\"ma",
            "{\"version\":1}\n[1,\"a\",\"b\",9223372036854775807]\n[1,\"a\",\"c\",1]\n[1e99,null,{},[]]\n");

    /** Reading gives it no task, so it never starts a thread. */
    private static final ScheduledExecutorService WRITER = Executors.newSingleThreadScheduledExecutor();

    static {
        ((Logger) LoggerFactory.getLogger(OwnerJournal.class)).setLevel(Level.ERROR);
    }

    private OwnerJournalFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        ScratchFile.holding(
                input,
                file -> new OwnerJournal(file, WRITER, _ -> {}, null).owners().find(1));
    }
}
