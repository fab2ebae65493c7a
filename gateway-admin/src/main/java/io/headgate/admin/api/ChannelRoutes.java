package io.headgate.admin.api;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headgate.admin.GatewayControl;
import io.headgate.admin.metrics.Metrics;
import io.headgate.core.config.Durations;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.FleetStatus;
import io.headgate.core.status.SchedulerStatus;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows, drains and resumes channels. */
final class ChannelRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(ChannelRoutes.class);

    /** As long as one provider call may take by default. */
    private static final Duration DEFAULT_WAIT = Duration.ofMinutes(10);

    private static final Duration MAX_WAIT = Duration.ofHours(1);
    private static final long POLL_MILLIS = 100;

    private final GatewayControl gateway;
    private final Metrics metrics;
    private final ScheduledExecutorService timer;

    ChannelRoutes(GatewayControl gateway, Metrics metrics, ScheduledExecutorService timer) {
        this.gateway = gateway;
        this.metrics = metrics;
        this.timer = timer;
    }

    List<ChannelView> all(SchedulerStatus status) {
        return status.channels().stream().map(this::view).toList();
    }

    Reply one(Request request) {
        return Reply.ok(view(request.name()));
    }

    CompletableFuture<Reply> drain(Request request) {
        Duration wait = waitOf(request);
        ChannelView atFirst = view(request.name());
        setDrained(request, true);
        if (wait.isZero()) {
            return CompletableFuture.completedFuture(Reply.ok(progressOf(atFirst)));
        }
        return whenEmpty(atFirst, System.nanoTime() + wait.toNanos());
    }

    CompletableFuture<Reply> resume(Request request) {
        setDrained(request, false);
        return CompletableFuture.completedFuture(one(request));
    }

    private void setDrained(Request request, boolean drained) {
        if (!gateway.setDrained(request.name(), drained)) {
            throw unknown(request.name());
        }
        LOG.info(
                "Admin request from {}: {} channel {}", request.caller(), drained ? "drain" : "resume", request.name());
    }

    private CompletableFuture<Reply> whenEmpty(ChannelView channel, long deadlineNanos) {
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        Future<?> polling =
                timer.scheduleWithFixedDelay(() -> poll(channel, deadlineNanos, reply), 0, POLL_MILLIS, MILLISECONDS);
        return reply.whenComplete((answer, failure) -> polling.cancel(false));
    }

    private ChannelView progressOf(ChannelView atFirst) {
        // A channel that has left the config is forgotten as its last call ends.
        return find(atFirst.name()).orElseGet(() -> inFleet(atFirst.emptied(ChannelStatus.State.DRAINED, null)));
    }

    private ChannelView view(ChannelStatus status) {
        return inFleet(ChannelView.of(status, metrics));
    }

    private ChannelView inFleet(ChannelView channel) {
        FleetStatus fleet = gateway.fleet();
        return channel.state() == ChannelStatus.State.DRAINED && fleet != null && !fleet.connected()
                ? channel.emptied(
                        ChannelStatus.State.DRAINING, "Redis cannot be reached, so other replicas may still use it")
                : channel;
    }

    private void poll(ChannelView atFirst, long deadlineNanos, CompletableFuture<Reply> reply) {
        try {
            ChannelView channel = progressOf(atFirst);
            if (channel.state() == ChannelStatus.State.DRAINED) {
                reply.complete(Reply.ok(channel));
            } else if (channel.state() != ChannelStatus.State.DRAINING) {
                reply.complete(
                        Reply.error(HttpResponseStatus.CONFLICT, channel.name() + " was resumed before it was empty."));
            } else if (System.nanoTime() - deadlineNanos >= 0) {
                reply.complete(Reply.json(HttpResponseStatus.ACCEPTED, channel));
            }
        } catch (RuntimeException e) {
            reply.completeExceptionally(e);
        }
    }

    private static Duration waitOf(Request request) {
        String text = requireNonNullElse(request.parameter("wait"), "false");
        if (text.equals("false")) {
            return Duration.ZERO;
        }
        if (text.isEmpty() || text.equals("true")) {
            return DEFAULT_WAIT;
        }
        long nanos = Durations.parseNanosOrSeconds(text);
        if (nanos != Durations.INVALID && nanos <= MAX_WAIT.toNanos()) {
            return Duration.ofNanos(nanos);
        }
        throw new ApiException(
                HttpResponseStatus.BAD_REQUEST,
                "wait must be true or a time of at most 1h, such as 30s or 5m, not \"" + text + "\".");
    }

    private ChannelView view(String name) {
        return find(name).orElseThrow(() -> unknown(name));
    }

    private Optional<ChannelView> find(String name) {
        return gateway.status().channels().stream()
                .filter(channel -> channel.name().equals(name))
                .findFirst()
                .map(this::view);
    }

    private ApiException unknown(String name) {
        String known =
                gateway.status().channels().stream().map(ChannelStatus::name).collect(Collectors.joining(", "));
        return new ApiException(
                HttpResponseStatus.NOT_FOUND, "No channel is named \"" + name + "\". The channels are: " + known + ".");
    }
}
