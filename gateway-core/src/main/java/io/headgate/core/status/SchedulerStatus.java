package io.headgate.core.status;

import java.util.List;

/**
 * The scheduler at one moment.
 *
 * @param queues one for each class, highest priority first
 * @param clients only those with calls waiting or running
 * @param retriesAvailable what is left of the shared retry budget
 */
public record SchedulerStatus(
        List<ChannelStatus> channels, List<QueueStatus> queues, List<ClientStatus> clients, double retriesAvailable) {

    public record QueueStatus(String priorityClass, int calls, long bytes, long oldestWaitNanos) {}

    public record ClientStatus(String name, int queued, int inFlight) {}
}
