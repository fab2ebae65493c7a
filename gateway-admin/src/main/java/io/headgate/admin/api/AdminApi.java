package io.headgate.admin.api;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.headgate.admin.GatewayControl;
import io.headgate.admin.RuntimeStatus;
import io.headgate.admin.metrics.ClassMetrics;
import io.headgate.admin.metrics.History;
import io.headgate.admin.metrics.Metrics;
import io.headgate.admin.traffic.Advice;
import io.headgate.admin.traffic.Traffic;
import io.headgate.core.status.FleetStatus;
import io.headgate.core.status.ReloadResult;
import io.headgate.core.status.SchedulerStatus;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every route on the admin port. Those under /admin are behind {@link AdminAccess}. */
public final class AdminApi {
    private static final Logger LOG = LoggerFactory.getLogger(AdminApi.class);
    private static final int TOP_CLIENTS = 10;

    record QueueView(
            @JsonProperty("class") String priorityClass,
            int calls,
            long bytes,
            long oldestWaitMs,
            long served,
            long shed) {}

    record QueuesView(List<QueueView> queues, double retriesAvailable) {}

    record StatusView(
            boolean ready,
            boolean configCurrent,
            long usageLogDropped,
            List<ChannelView> channels,
            List<QueueView> queues,
            double retriesAvailable,
            List<TrafficRoutes.ClientView> topClients,
            List<Advice> advice,
            @Nullable FleetStatus cluster) {}

    record ReloadView(boolean applied, List<String> problems, List<String> needsRestart) {}

    private final GatewayControl gateway;
    private final Metrics metrics;
    private final Traffic traffic;
    private final History history;
    private final Executor blocking;
    private final ChannelRoutes channels;
    private final TrafficRoutes calls;

    /** {@code blocking} runs what reads files, so that the admin thread stays free for health checks. */
    public AdminApi(
            GatewayControl gateway,
            Metrics metrics,
            Traffic traffic,
            History history,
            ScheduledExecutorService timer,
            Executor blocking) {
        this.gateway = gateway;
        this.metrics = metrics;
        this.traffic = traffic;
        this.history = history;
        this.blocking = blocking;
        this.channels = new ChannelRoutes(gateway, metrics, timer);
        this.calls = new TrafficRoutes(gateway, traffic);
    }

    public List<Route> routes() {
        return List.of(
                Route.get("/healthz", request -> Reply.text(HttpResponseStatus.OK, "ok")),
                Route.get("/readyz", request -> readiness()),
                Route.get("/metrics", request -> scrape()),
                Route.get("/", request -> StaticFiles.dashboard()),
                Route.get("/assets/{name}", request -> StaticFiles.asset(request.name())),
                Route.get("/admin/openapi.json", request -> StaticFiles.openApi()),
                Route.get("/admin/status", request -> status()),
                Route.get("/admin/channels", request -> Reply.ok(Map.of("channels", channels.all(gateway.status())))),
                Route.get("/admin/channels/{name}", channels::one),
                Route.post("/admin/channels/{name}/drain", channels::drain),
                Route.post("/admin/channels/{name}/resume", channels::resume),
                Route.get("/admin/queues", request -> queues()),
                Route.get("/admin/clients", this::clients),
                Route.get("/admin/usage", calls::usage),
                Route.get("/admin/calls", calls::calls),
                Route.get("/admin/calls/{id}", calls::call),
                Route.get("/admin/advice", request -> Reply.ok(Map.of("advice", traffic.advice(gateway.status())))),
                Route.get(
                        "/admin/history",
                        request -> Reply.ok(Map.of("samples", history.after(request.count("after", 0))))),
                Route.get("/admin/config", request -> Reply.ok(ConfigView.of(gateway.config()))),
                Route.post("/admin/reload", request -> CompletableFuture.supplyAsync(() -> reload(request), blocking)));
    }

    private Reply readiness() {
        return gateway.ready()
                ? Reply.text(HttpResponseStatus.OK, "ready")
                : Reply.text(HttpResponseStatus.SERVICE_UNAVAILABLE, "shutting down");
    }

    private Reply scrape() {
        byte[] text = metrics.scrape(
                gateway.status(),
                gateway.fleet(),
                gateway.runtime(),
                gateway.ready(),
                traffic.usageNamingModelsAndChannels());
        return new Reply(HttpResponseStatus.OK, Metrics.CONTENT_TYPE, text);
    }

    private Reply status() {
        SchedulerStatus status = gateway.status();
        RuntimeStatus runtime = gateway.runtime();
        return Reply.ok(new StatusView(
                gateway.ready(),
                runtime.configCurrent(),
                runtime.usageLogDropped(),
                channels.all(status),
                queuesOf(status),
                status.retriesAvailable(),
                calls.clients(status, TOP_CLIENTS),
                traffic.advice(status),
                gateway.fleet()));
    }

    private Reply queues() {
        SchedulerStatus status = gateway.status();
        return Reply.ok(new QueuesView(queuesOf(status), status.retriesAvailable()));
    }

    private List<QueueView> queuesOf(SchedulerStatus status) {
        return status.queues().stream()
                .map(queue -> {
                    ClassMetrics counts = metrics.ofClass(queue.priorityClass());
                    return new QueueView(
                            queue.priorityClass(),
                            queue.calls(),
                            queue.bytes(),
                            NANOSECONDS.toMillis(queue.oldestWaitNanos()),
                            counts.served(),
                            counts.shed());
                })
                .toList();
    }

    private Reply clients(Request request) {
        return Reply.ok(Map.of("clients", calls.clients(gateway.status(), request.count("limit", Long.MAX_VALUE))));
    }

    private Reply reload(Request request) {
        ReloadResult result = gateway.reload();
        LOG.info("Admin request from {}: reload, {}", request.caller(), result.applied() ? "applied" : "refused");
        return Reply.json(
                result.applied() ? HttpResponseStatus.OK : HttpResponseStatus.UNPROCESSABLE_ENTITY,
                new ReloadView(result.applied(), result.problems(), result.needsRestart()));
    }
}
