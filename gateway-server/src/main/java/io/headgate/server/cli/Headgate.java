package io.headgate.server.cli;

import io.headgate.server.config.ConfigException;
import io.headgate.server.observe.Logging;
import java.io.IOException;
import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The command line. */
@Command(
        name = "headgate",
        description = "An LLM API gateway that uses a provider's whole quota without crashing into it.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Headgate.class,
        subcommands = {
            ServeCommand.class,
            DemoCommand.class,
            SimulateCommand.class,
            CheckCommand.class,
            KeyCommand.class,
            PrepareCommand.class,
            StatusCommand.class,
            DrainCommand.class,
            ResumeCommand.class,
            CommandLine.HelpCommand.class
        })
public final class Headgate implements CommandLine.IVersionProvider {

    public static void main(String[] args) {
        // Netty samples buffers for leaks by default, at the cost of a stack trace each. The tests turn it on.
        System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
        // The adaptive allocator frees and zeroes its chunks again and again under large bodies.
        System.getProperties().putIfAbsent("io.netty.allocator.type", "pooled");
        // Only channel ids use it, and Netty warns on a machine that has no hardware address.
        System.getProperties().putIfAbsent("io.netty.machineId", "02:00:00:00:00:01");
        int exitCode = new CommandLine(new Headgate())
                .setExecutionExceptionHandler(Headgate::explain)
                .execute(args);
        Logging.flush();
        System.exit(exitCode);
    }

    /** What an operator can put right gets a message. Anything else is a bug, and keeps its stack trace. */
    private static int explain(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (failure instanceof ConfigException config) {
            config.problems().forEach(command.getErr()::println);
        } else if (failure instanceof IOException
                || failure instanceof UncheckedIOException
                || failure instanceof IllegalArgumentException) {
            command.getErr().println("headgate: " + failure.getMessage());
        } else {
            throw failure;
        }
        return 1;
    }

    @Override
    public String[] getVersion() {
        return new String[] {"headgate " + Headgate.class.getPackage().getImplementationVersion()};
    }
}
