package io.headgate.server.cli;

import io.headgate.server.observe.PlainText;
import io.headgate.sim.text.Figures;
import io.headgate.sim.text.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Puts the admin API's answers into tables and sentences. */
final class StatusReport {
    private static final String ABSENT = "-";

    private record Column(String heading, Function<JsonNode, String> cell) {}

    private static final List<Column> CHANNELS = List.of(
            text("CHANNEL", "/name"),
            text("PROVIDER", "/provider"),
            text("STATE", "/state"),
            partOf("IN FLIGHT", "/in_flight", "/concurrency_limit"),
            partOf("REQUESTS LEFT", "/requests/remaining", "/requests/limit"),
            partOf("TOKENS LEFT", "/tokens/remaining", "/tokens/limit"),
            number("ATTEMPTS", "/attempts"),
            number("429s", "/throttled"));
    private static final List<Column> QUEUES = List.of(
            text("CLASS", "/class"),
            number("WAITING", "/calls"),
            new Column(
                    "OLDEST",
                    queue -> String.format(
                            Locale.ROOT, "%.1f s", queue.path("oldest_wait_ms").asDouble() / 1000)),
            number("SERVED", "/served"),
            number("SHED", "/shed"));
    private static final List<Column> CLIENTS = List.of(
            text("TOP CLIENTS", "/name"),
            number("WAITING", "/queued"),
            number("IN FLIGHT", "/in_flight"),
            number("CALLS", "/usage/calls"),
            number("REFUSED", "/usage/refused_calls"),
            number("INPUT TOKENS", "/usage/input_tokens"),
            number("OUTPUT TOKENS", "/usage/output_tokens"),
            new Column(
                    "COST",
                    client -> client.path("usage").has("cost")
                            ? String.format(
                                    Locale.ROOT,
                                    "%,.4f",
                                    client.at("/usage/cost").asDouble())
                            : ABSENT));
    private static final List<Column> REPLICAS = List.of(
            new Column(
                    "REPLICA",
                    replica -> replica.path("id").asString()
                            + (replica.path("self").asBoolean() ? " (this one)" : "")),
            number("IN FLIGHT", "/in_flight"),
            number("WAITING", "/queued"),
            new Column(
                    "SHARES",
                    replica -> replica.path("shares")
                            .propertyStream()
                            .map(share -> String.format(
                                    Locale.ROOT,
                                    "%s %.0f%%",
                                    share.getKey(),
                                    100 * share.getValue().asDouble()))
                            .collect(Collectors.joining(", "))));

    private StatusReport() {}

    static String of(JsonNode status) {
        return Stream.of(
                        table(CHANNELS, status.path("channels")),
                        table(QUEUES, status.path("queues")),
                        table(CLIENTS, status.path("top_clients")),
                        table(REPLICAS, status.at("/cluster/replicas")),
                        notes(status))
                .filter(lines -> !lines.isEmpty())
                .map(lines -> lines.stream().map(PlainText::of).collect(Collectors.joining("\n")))
                .collect(Collectors.joining("\n\n"));
    }

    static String stateOf(JsonNode channel) {
        int inFlight = channel.path("in_flight").asInt();
        boolean isStuck = inFlight == 0 && channel.path("state").asString().equals("draining");
        return PlainText.of(channel.path("name").asString() + " is "
                + channel.path("state").asString()
                + (inFlight == 0 ? "" : ", with " + inFlight + " in flight")
                + (isFaulty(channel) || isStuck ? ": " + channel.path("detail").asString() : "."));
    }

    private static boolean isFaulty(JsonNode channel) {
        return Set.of("down", "parked").contains(channel.path("state").asString());
    }

    private static List<String> notes(JsonNode status) {
        List<String> notes = new ArrayList<>();
        notes.add("Retries left in the budget: "
                + status.path("retries_available").asLong());
        status.path("channels")
                .valueStream()
                .filter(StatusReport::isFaulty)
                .forEach(channel -> notes.add(stateOf(channel)));
        if (!status.path("ready").asBoolean()) {
            notes.add("Warning: the gateway is shutting down.");
        }
        if (!status.path("config_current").asBoolean()) {
            notes.add(
                    "Warning: the config file was refused, so the last good one is in force. The gateway's log says why.");
        }
        if (!status.at("/cluster/connected").asBoolean(true)) {
            notes.add("Warning: Redis cannot be reached, so this replica runs on its fallback share.");
        }
        if (status.path("usage_log_dropped").asLong() > 0) {
            notes.add("Warning: the usage log lacks " + status.path("usage_log_dropped") + " records.");
        }
        status.path("advice")
                .forEach(advice -> notes.add("Advice: " + advice.path("message").asString()));
        return notes;
    }

    private static List<String> table(List<Column> columns, JsonNode rows) {
        if (rows.isEmpty()) {
            return List.of();
        }
        TextTable table = new TextTable(columns.size())
                .row(columns.stream().map(Column::heading).toArray(String[]::new));
        rows.forEach(row -> table.row(
                columns.stream().map(column -> column.cell().apply(row)).toArray(String[]::new)));
        return table.toString().lines().toList();
    }

    private static Column text(String heading, String pointer) {
        return new Column(heading, row -> row.at(pointer).asString(ABSENT));
    }

    private static Column number(String heading, String pointer) {
        return new Column(heading, row -> grouped(row.at(pointer)));
    }

    private static Column partOf(String heading, String part, String whole) {
        return new Column(
                heading,
                row -> grouped(row.at(part)) + (row.at(whole).isNumber() ? " of " + grouped(row.at(whole)) : ""));
    }

    private static String grouped(JsonNode number) {
        return number.isNumber() ? Figures.count(number.asLong()) : ABSENT;
    }
}
