package io.headgate.admin.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.headgate.admin.GatewayControl;
import io.headgate.admin.traffic.Labels;
import io.headgate.admin.traffic.RecentCalls;
import io.headgate.admin.traffic.Traffic;
import io.headgate.admin.traffic.UsageKey;
import io.headgate.admin.traffic.UsageTotals;
import io.headgate.core.config.ClientConfig;
import io.headgate.core.status.SchedulerStatus;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.util.RawValue;

/** Shows clients, their usage and their recent calls. */
final class TrafficRoutes {
    private static final int DEFAULT_CALLS = 100;

    /** Without {@code priorityClass} for a client that is no longer configured, or for unidentified callers. */
    record ClientView(
            String name,
            @JsonProperty("class") @Nullable String priorityClass,
            int queued,
            int inFlight,
            UsageTotals usage) {}

    record UsageRow(String client, String model, String channel, UsageTotals usage) {}

    record UsageView(
            UsageTotals total,
            Map<String, UsageTotals> byClient,
            Map<String, UsageTotals> byModel,
            Map<String, UsageTotals> byChannel,
            List<UsageRow> rows) {}

    private final GatewayControl gateway;
    private final Traffic traffic;

    TrafficRoutes(GatewayControl gateway, Traffic traffic) {
        this.gateway = gateway;
        this.traffic = traffic;
    }

    /** Those that used the most tokens first. */
    List<ClientView> clients(SchedulerStatus status, long limit) {
        Map<String, UsageTotals> usage = sum(traffic.usageNamingClients(), UsageKey::client);
        Map<String, String> classes = new HashMap<>();
        List<ClientConfig> configured = gateway.config().policy().clients();
        for (ClientConfig client : configured.isEmpty() ? List.of(ClientConfig.ANONYMOUS) : configured) {
            classes.put(client.name(), client.priorityClass());
            usage.putIfAbsent(client.name(), UsageTotals.ZERO);
        }
        Map<String, SchedulerStatus.ClientStatus> active = new HashMap<>();
        status.clients().forEach(client -> active.put(client.name(), client));
        return usage.entrySet().stream()
                .sorted(Comparator.comparingLong(client -> -client.getValue().totalTokens()))
                .limit(limit)
                .map(client -> {
                    String name = client.getKey();
                    SchedulerStatus.ClientStatus now =
                            active.getOrDefault(name, new SchedulerStatus.ClientStatus(name, 0, 0));
                    return new ClientView(name, classes.get(name), now.queued(), now.inFlight(), client.getValue());
                })
                .toList();
    }

    Reply usage(Request request) {
        String client = request.parameter("client");
        Map<UsageKey, UsageTotals> rows = traffic.usageNamingClients();
        if (client != null) {
            rows.keySet().removeIf(key -> !key.client().equals(client));
        }
        Map<UsageKey, UsageTotals> routed =
                client == null ? traffic.usageNamingModelsAndChannels() : new HashMap<>(rows);
        routed.keySet().removeIf(key -> key.channel().equals(Labels.NONE));
        return Reply.ok(new UsageView(
                rows.values().stream().reduce(UsageTotals.ZERO, UsageTotals::plus),
                sum(rows, UsageKey::client),
                sum(routed, UsageKey::model),
                sum(routed, UsageKey::channel),
                rows.entrySet().stream()
                        .sorted(Comparator.comparingLong(row -> -row.getValue().totalTokens()))
                        .map(row -> new UsageRow(
                                row.getKey().client(),
                                row.getKey().model(),
                                row.getKey().channel(),
                                row.getValue()))
                        .toList()));
    }

    Reply calls(Request request) {
        String client = request.parameter("client");
        RecentCalls recent = traffic.recent();
        List<RecentCalls.Entry> calls = request.flag("troubled") ? recent.troubled() : recent.latest();
        return Reply.ok(Map.of(
                "calls",
                calls.stream()
                        .filter(call -> client == null || call.client().equals(client))
                        .limit(request.count("limit", DEFAULT_CALLS))
                        .map(TrafficRoutes::view)
                        .toList()));
    }

    Reply call(Request request) {
        return traffic.recent()
                .find(request.name())
                .map(call -> Reply.ok(view(call)))
                .orElseThrow(
                        () -> new ApiException(
                                HttpResponseStatus.NOT_FOUND,
                                "No recent call has that id. It may still be running, or be on another replica; older calls are in the usage log."));
    }

    private static RawValue view(RecentCalls.Entry call) {
        return new RawValue(new String(call.line(), US_ASCII).strip());
    }

    private static Map<String, UsageTotals> sum(Map<UsageKey, UsageTotals> rows, Function<UsageKey, String> by) {
        Map<String, UsageTotals> sums = new TreeMap<>();
        rows.forEach((key, totals) -> sums.merge(by.apply(key), totals, UsageTotals::plus));
        return sums;
    }
}
