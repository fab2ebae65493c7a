package io.headgate.server.cli;

import io.headgate.server.config.ConfigException;
import io.headgate.server.demo.Rehearsal;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** The launcher has the JVM record this run. */
@Command(
        name = "prepare",
        description = "Has the launcher write a cache beside the jar, which halves the time to start.")
final class PrepareCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException, ConfigException, InterruptedException {
        Rehearsal.run();
        return 0;
    }
}
