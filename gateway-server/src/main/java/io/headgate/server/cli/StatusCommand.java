package io.headgate.server.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import tools.jackson.databind.JsonNode;

@Command(name = "status", description = "Shows a running gateway's channels, queues, top clients and advice.")
final class StatusCommand extends AdminCommand {
    @Override
    JsonNode ask(AdminClient admin) throws IOException {
        return admin.call("GET", "/admin/status", PATIENCE);
    }

    @Override
    String describe(JsonNode status) {
        return StatusReport.of(status);
    }
}
