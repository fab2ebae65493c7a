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
            out.gauge("headgate_queue_depth", "Calls waiting now.", queue.calls(), tags);
            out.gauge("headgate_queue_bytes", "Bytes of the waiting calls' bodies.", queue.bytes(), tags);
            out.gauge(
                    "headgate_queue_oldest_wait_seconds",
                    "How long the oldest waiting call has waited.",
                    queue.oldestWaitNanos() / NANOS_PER_SECOND,
                    tags);
        }
        out.gauge("headgate_retry_budget_remaining", "Retries left in the shared budget.", status.retriesAvailable());
    }

    private void channel(ChannelStatus channel) {
        String[] tags = {"channel", channel.name()};
        out.gauge("headgate_channel_in_flight", "Provider calls running now.", channel.inFlight(), tags);
        out.gauge(
                "headgate_reserved_requests",
                "Requests that unsettled calls have reserved.",
                channel.reservedRequests(),
                tags);
        out.gauge(
                "headgate_reserved_tokens",
                "Tokens that unsettled calls have reserved.",
                channel.reservedTokens(),
                tags);
        if (channel.concurrencyLimit() >= 0) {
            out.gauge(
                    "headgate_channel_concurrency_limit",
                    "The most provider calls that may run at once.",
                    channel.concurrencyLimit(),
                    tags);
        }
        for (ChannelStatus.State state : ChannelStatus.State.values()) {
            out.flag(
                    "headgate_channel_state",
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
        out.gauge("headgate_budget_limit", "The size of a request or token budget.", budget.limit(), tags);
        out.gauge("headgate_budget_remaining", "What is left of a budget now.", budget.remaining(), tags);
        out.gauge(
                "headgate_budget_others_ratio",
                "The part of a budget's refill that someone else seems to use.",
                budget.othersShare(),
                tags);
        out.gauge(
                "headgate_budget_paused_seconds",
                "How long the provider's pause still lasts.",
                budget.pausedNanos() / NANOS_PER_SECOND,
                tags);
    }

    void usage(UsageKey key, UsageTotals totals) {
        String[] tags = {"client", key.client(), "model", key.model(), "channel", key.channel()};
        out.counter("headgate_usage_calls", "Calls that reached a provider.", totals.calls(), tags);
        out.counter(
                "headgate_usage_estimated_calls",
                "Calls whose tokens the provider did not report in full.",
                totals.estimatedCalls(),
                tags);
        out.counter(
                "headgate_input_tokens",
                "Prompt tokens used, cache reads and writes included.",
                totals.inputTokens(),
                tags);
        out.counter(
                "headgate_cached_tokens", "Prompt tokens read from the provider's cache.", totals.cachedTokens(), tags);
        out.counter(
                "headgate_cache_write_tokens",
                "Prompt tokens written to the provider's cache.",
                totals.cacheWriteTokens(),
                tags);
        out.counter("headgate_output_tokens", "Tokens generated, reasoning included.", totals.outputTokens(), tags);
        out.counter("headgate_reasoning_tokens", "Tokens generated as reasoning.", totals.reasoningTokens(), tags);
        if (totals.cost() != null) {
            out.counter("headgate_cost", "Cost at the configured prices.", totals.cost(), tags);
        }
    }

    void fleet(FleetStatus fleet) {
        out.flag(
                "headgate_cluster_connected",
                "0 while Redis is out of reach and this replica runs on its fallback share.",
                fleet.connected());
        out.gauge(
                "headgate_cluster_replicas",
                "Replicas that this one knows of, itself included.",
                fleet.replicas().size());
        for (FleetStatus.Replica replica : fleet.replicas()) {
            if (replica.self()) {
                replica.shares()
                        .forEach((channel, share) -> out.gauge(
                                "headgate_cluster_share_ratio",
                                "The part of a channel's capacity that this replica holds.",
                                share,
                                "channel",
                                channel));
            }
        }
    }

    void runtime(RuntimeStatus runtime, boolean ready) {
        out.flag("headgate_ready", "0 once shutdown has begun.", ready);
        out.flag(
                "headgate_config_current",
                "0 while the config file on disk has been refused.",
                runtime.configCurrent());
        out.gauge("headgate_client_connections", "Open connections from clients.", runtime.clientConnections());
        out.gauge("headgate_provider_connections", "Open connections to providers.", runtime.providerConnections());
        out.gauge("headgate_buffered_bytes", "Request bodies held in memory.", runtime.bufferedBytes());
        out.gauge(
                "headgate_buffered_limit_bytes",
                "The bound on request bodies held in memory.",
                runtime.bufferedBytesLimit());
        out.gauge(
                "headgate_held_reply_bytes",
                "Held replies, unfinished events and zstd windows.",
                runtime.heldReplyBytes());
        out.gauge(
                "headgate_held_reply_limit_bytes",
                "The bound on held replies, unfinished events and zstd windows.",
                runtime.heldReplyBytesLimit());
        out.counter(
                "headgate_scheduler_lock_wait_seconds",
                "Time that threads have waited for the scheduler's lock.",
                runtime.lockWaitNanos() / NANOS_PER_SECOND);
        out.counter(
                "headgate_usage_log_dropped", "Usage records that could not be written.", runtime.usageLogDropped());
        out.counter(
                "headgate_log_dropped",
                "Lines of the gateway's own log that could not be written.",
                runtime.logLinesDropped());
        out.gauge(
                "headgate_usage_log_blocked_seconds",
                "How long the usage log's current write has taken.",
                runtime.usageLogBlockedNanos() / NANOS_PER_SECOND);
        out.gauge(
                "headgate_log_blocked_seconds",
                "How long the current write of the gateway's own log has taken.",
                runtime.logBlockedNanos() / NANOS_PER_SECOND);
        out.counter("headgate_state_save_failures", "Failed writes of the state files.", runtime.stateSaveFailures());
    }

    void process() {
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        out.gauge("headgate_jvm_heap_used_bytes", "Java heap in use.", heap.getUsed());
        out.gauge("headgate_jvm_heap_max_bytes", "The most that the Java heap may grow to.", heap.getMax());
        if (ByteBufAllocator.DEFAULT instanceof ByteBufAllocatorMetricProvider allocator) {
            out.gauge(
                    "headgate_netty_direct_used_bytes",
                    "Direct memory that Netty's allocator holds.",
                    allocator.metric().usedDirectMemory());
        }
        out.gauge(
                "headgate_start_time_seconds",
                "When the process started, in Unix time.",
                ManagementFactory.getRuntimeMXBean().getStartTime() / 1e3);
    }
}
