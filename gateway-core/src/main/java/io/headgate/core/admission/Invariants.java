package io.headgate.core.admission;

import java.util.Collection;
import java.util.NavigableSet;

/** What is true of the scheduler between any two events. */
final class Invariants {
    private Invariants() {}

    static void check(Channels channels, Collection<Client> clients, Dispatcher dispatcher, long now) {
        int slots = 0;
        for (ProviderChannel channel : channels.all()) {
            require(channel.slots.inFlight() >= 0, "a slot was given back twice");
            slots += channel.slots.inFlight();
        }
        require(slots == dispatcher.openTickets(), "the slots in use are not the open tickets");

        int running = 0;
        int waiting = 0;
        for (Client client : clients) {
            require(client.running() >= 0 && client.open() >= client.running(), "a call ended twice");
            running += client.running();
            waiting += client.open() - client.running();
        }
        require(running <= slots, "a call runs without a slot");
        require(waiting <= dispatcher.waiting().size(), "a call is neither running nor waiting on a timer");

        PriorityCallQueue queue = dispatcher.queue();
        require(!queue.isOverfull(), "the queue is past its bounds");
        int inLanes = 0;
        for (Lane lane : queue.lanes()) {
            require(lane.size() > 0, "an empty lane was kept");
            inLanes += lane.size();
        }
        require(
                inLanes == queue.size() && inLanes <= dispatcher.waiting().size(),
                "a queued call is in no lane, or has no deadline");
        // Each call is at the head before its wait ends, so the two ends stand for all that is between them.
        NavigableSet<Admission> byDue = dispatcher.waiting();
        require(
                byDue.isEmpty() || (isDueInTime(byDue.first(), now) && isDueInTime(byDue.last(), now)),
                "a call waits past its deadline");
        // In a fleet, the next round is a wake-up.
        boolean inFleet = channels.all().stream().anyMatch(channel -> channel.fleet != null);
        require(inFleet || !dispatcher.hasLostWakeUp(), "calls wait with no timer set and no attempt running");
    }

    private static boolean isDueInTime(Admission call, long now) {
        return call.dueNanos - now <= Math.max(0, call.waitLeftNanos(now));
    }

    private static void require(boolean holds, String violation) {
        if (!holds) {
            throw new IllegalStateException(violation);
        }
    }
}
