package io.headgate.admin.metrics;

import io.headgate.admin.RuntimeStatus;
import io.headgate.admin.traffic.Labels;
import io.headgate.admin.traffic.UsageKey;
import io.headgate.admin.traffic.UsageTotals;
import io.headgate.core.status.BudgetStatus;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.FleetStatus;
import io.headgate.core.status.SchedulerStatus;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;

/** Names the series that are read from the gateway's state at each scrape. */
@SuppressWarnings("LongDoubleConversion") // Prometheus holds every value as a double.
final class StatusSeries {
    private static final double NANOS_PER_SECOND = 1e9;

    private final Snapshot out;

    StatusSeries(Snapshot out) {
        this.out = out;
    }

    void scheduler(SchedulerStatus status) {
        status.channels().forEach(this::channel);
        for (SchedulerStatus.QueueStatus queue : status.queues()) {
            String[] tags = {"class", queue.priorityClass()};
            out.gauge("headgate.queue.depth", "Calls waiting now.", queue.calls(), tags);
            out.gauge("headgate.queue.bytes", "Bytes of the waiting calls' bodies.", queue.bytes(), tags);
            out.gauge(
                    "headgate.queue.oldest.wait.seconds",
                    "How long the oldest waiting call has waited.",
                    queue.oldestWaitNanos() / NANOS_PER_SECOND,
                    tags);
        }
        out.gauge("headgate.retry.budget.remaining", "Retries left in the shared budget.", status.retriesAvailable());
    }

    private void channel(ChannelStatus channel) {
        String[] tags = {"channel", channel.name()};
        out.gauge("headgate.channel.in.flight", "Provider calls running now.", channel.inFlight(), tags);
        out.gauge(
                "headgate.reserved.requests",
                "Requests that unsettled calls have reserved.",
                channel.reservedRequests(),
                tags);
        out.gauge(
                "headgate.reserved.tokens",
                "Tokens that unsettled calls have reserved.",
                channel.reservedTokens(),
                tags);
        if (channel.concurrencyLimit() >= 0) {
            out.gauge(
                    "headgate.channel.concurrency.limit",
                    "The most provider calls that may run at once.",
                    channel.concurrencyLimit(),
                    tags);
        }
        for (ChannelStatus.State state : ChannelStatus.State.values()) {
            out.flag(
                    "headgate.channel.state",
                    "1 for the state that the channel is in.",
                    state == channel.state(),
                    "channel",
                    channel.name(),
                    "state",
                    Labels.of(state));
        }
        for (BudgetStatus budget : channel.budgets()) {
            budget(
                    budget,
                    "channel",
                    channel.name(),
                    "model",
                    budget.pool(),
                    "budget",
                    budget.budget(),
                    "source",
                    Labels.of(budget.source()));
        }
    }

    private void budget(BudgetStatus budget, String... tags) {
        out.gauge("headgate.budget.limit", "The size of a request or token budget.", budget.limit(), tags);
        out.gauge("headgate.budget.remaining", "What is left of a budget now.", budget.remaining(), tags);
        out.gauge(
                "headgate.budget.others.ratio",
                "The part of a budget's refill that someone else seems to use.",
                budget.othersShare(),
                tags);
        out.gauge(
                "headgate.budget.paused.seconds",
                "How long the provider's pause still lasts.",
                budget.pausedNanos() / NANOS_PER_SECOND,
                tags);
    }

    void usage(UsageKey key, UsageTotals totals) {
        String[] tags = {"client", key.client(), "model", key.model(), "channel", key.channel()};
        out.counter("headgate.usage.calls", "Calls that reached a provider.", totals.calls(), tags);
        out.counter(
                "headgate.usage.estimated.calls",
                "Calls whose tokens the provider did not report in full.",
                totals.estimatedCalls(),
                tags);
        out.counter(
                "headgate.input.tokens",
                "Prompt tokens used, cache reads and writes included.",
                totals.inputTokens(),
                tags);
        out.counter(
                "headgate.cached.tokens", "Prompt tokens read from the provider's cache.", totals.cachedTokens(), tags);
        out.counter(
                "headgate.cache.write.tokens",
                "Prompt tokens written to the provider's cache.",
                totals.cacheWriteTokens(),
                tags);
        out.counter("headgate.output.tokens", "Tokens generated, reasoning included.", totals.outputTokens(), tags);
        out.counter("headgate.reasoning.tokens", "Tokens generated as reasoning.", totals.reasoningTokens(), tags);
        if (totals.cost() != null) {
            out.counter("headgate.cost", "Cost at the configured prices.", totals.cost(), tags);
        }
    }

    void fleet(FleetStatus fleet) {
        out.flag(
                "headgate.cluster.connected",
                "0 while Redis is out of reach and this replica runs on its fallback share.",
                fleet.connected());
        out.gauge(
                "headgate.cluster.replicas",
                "Replicas that this one knows of, itself included.",
                fleet.replicas().size());
        for (FleetStatus.Replica replica : fleet.replicas()) {
            if (replica.self()) {
                replica.shares()
                        .forEach((channel, share) -> out.gauge(
                                "headgate.cluster.share.ratio",
                                "The part of a channel's capacity that this replica holds.",
                                share,
                                "channel",
                                channel));
            }
        }
    }

    void runtime(RuntimeStatus runtime, boolean ready) {
        out.flag("headgate.ready", "0 once shutdown has begun.", ready);
        out.flag(
                "headgate.config.current",
                "0 while the config file on disk has been refused.",
                runtime.configCurrent());
        out.gauge("headgate.client.connections", "Open connections from clients.", runtime.clientConnections());
        out.gauge("headgate.provider.connections", "Open connections to providers.", runtime.providerConnections());
        out.gauge("headgate.buffered.bytes", "Request bodies held in memory.", runtime.bufferedBytes());
        out.gauge(
                "headgate.buffered.limit.bytes",
                "The bound on request bodies held in memory.",
                runtime.bufferedBytesLimit());
        out.gauge(
                "headgate.held.reply.bytes",
                "Held replies, unfinished events and zstd windows.",
                runtime.heldReplyBytes());
        out.gauge(
                "headgate.held.reply.limit.bytes",
                "The bound on held replies, unfinished events and zstd windows.",
                runtime.heldReplyBytesLimit());
        out.counter(
                "headgate.scheduler.lock.wait.seconds",
                "Time that threads have waited for the scheduler's lock.",
                runtime.lockWaitNanos() / NANOS_PER_SECOND);
        out.counter(
                "headgate.usage.log.dropped", "Usage records that could not be written.", runtime.usageLogDropped());
        out.counter(
                "headgate.log.dropped",
                "Lines of the gateway's own log that could not be written.",
                runtime.logLinesDropped());
        out.counter("headgate.state.save.failures", "Failed writes of the state files.", runtime.stateSaveFailures());
    }

    void process() {
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        out.gauge("headgate.jvm.heap.used.bytes", "Java heap in use.", heap.getUsed());
        out.gauge("headgate.jvm.heap.max.bytes", "The most that the Java heap may grow to.", heap.getMax());
        if (ByteBufAllocator.DEFAULT instanceof ByteBufAllocatorMetricProvider allocator) {
            out.gauge(
                    "headgate.netty.direct.used.bytes",
                    "Direct memory that Netty's allocator holds.",
                    allocator.metric().usedDirectMemory());
        }
        out.gauge(
                "headgate.start.time.seconds",
                "When the process started, in Unix time.",
                ManagementFactory.getRuntimeMXBean().getStartTime() / 1e3);
    }
}
