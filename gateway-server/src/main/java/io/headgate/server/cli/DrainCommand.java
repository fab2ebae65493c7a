package io.headgate.server.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(
        name = "drain",
        description = "Stops new calls to a channel. Running calls finish, and queued ones go elsewhere.")
final class DrainCommand extends AdminCommand {
    /** The gateway ends a wait after an hour at most. */
    private static final Duration LONGEST_WAIT = Duration.ofHours(1).plus(PATIENCE);

    @Parameters(paramLabel = "NAME", description = "The channel.")
    private String channel = "";

    @Option(names = "--wait", description = "Return only once the channel is empty; exit with 1 if time runs out.")
    private boolean wait;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait, such as 30s; it implies --wait. The default is 10m.")
    private @Nullable String timeout;

    @Override
    JsonNode ask(AdminClient admin) throws IOException {
        String path = "/admin/channels/" + AdminClient.escape(channel) + "/drain";
        return waits()
                ? admin.call(
                        "POST", path + "?wait=" + AdminClient.escape(requireNonNullElse(timeout, "true")), LONGEST_WAIT)
                : admin.call("POST", path, PATIENCE);
    }

    @Override
    String describe(JsonNode answer) {
        return StatusReport.stateOf(answer);
    }

    @Override
    boolean succeeded(JsonNode answer) {
        return !waits() || answer.path("state").asString().equals("drained");
    }

    private boolean waits() {
        return wait || timeout != null;
    }
}
