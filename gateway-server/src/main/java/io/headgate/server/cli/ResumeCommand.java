package io.headgate.server.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "resume", description = "Lets a drained channel take calls again.")
final class ResumeCommand extends AdminCommand {
    @Parameters(paramLabel = "NAME", description = "The channel.")
    private String channel = "";

    @Override
    JsonNode ask(AdminClient admin) throws IOException {
        return admin.call("POST", "/admin/channels/" + AdminClient.escape(channel) + "/resume", PATIENCE);
    }

    @Override
    String describe(JsonNode answer) {
        return StatusReport.stateOf(answer);
    }
}
