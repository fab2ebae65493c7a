package io.headgate.server.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import picocli.CommandLine.Command;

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
