package io.headgate.core.admission;

import static java.util.Objects.requireNonNull;

import io.headgate.core.budget.Seconds;
import io.headgate.core.config.Limits;
import io.headgate.core.fleet.Entry;
import io.headgate.core.fleet.Membership;
import io.headgate.core.fleet.Peer;
import io.headgate.core.fleet.Report;
import io.headgate.core.fleet.Roster;
import io.headgate.core.retry.RetryBudget;
import io.headgate.core.status.FleetStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's part in a fleet; {@link io.headgate.core.fleet} describes the protocol. Each round is a {@link
 * #report}, an exchange with the store, and then {@link #receive} or {@link #exchangeFailed}. Until the first round
 * ends, calls wait. The scheduler's lock owns it.
 */
public final class FleetMember {
    private static final long MIN_PERIOD_NANOS = Seconds.toNanos(0.2);

    /** Every replica reads every report, so a large fleet slows down. */
    private static final long PERIOD_NANOS_PER_REPLICA = Seconds.toNanos(0.008);

    private static final long MAX_PERIOD_NANOS = Seconds.toNanos(1);

    /** Rounds come this much faster while slots change hands. */
    private static final int HURRY = 4;

    private final String id;
    private final Membership membership;
    private final Channels channels;
    private final Dispatcher dispatcher;
    private final RetryBudget retryBudget;
    private final FleetPools pools;
    private List<FleetClient> clients = List.of();
    private int classes;
    private long sequence;
    private boolean leaving;
    private @Nullable Report own;

    FleetMember(String id, int assumedSize, Channels channels, Dispatcher dispatcher, RetryBudget retryBudget) {
        this.id = id;
        this.membership = new Membership(id, assumedSize);
        this.channels = channels;
        this.dispatcher = dispatcher;
        this.retryBudget = retryBudget;
        this.pools = new FleetPools(channels);
    }

    /** Takes up the scheduler's present policy. */
    void configure(Collection<Client> allClients, int classCount, long now) {
        classes = classCount;
        for (ProviderChannel channel : channels.all()) {
            if (channel.fleet == null) {
                channel.fleet = new FleetChannel(channel, id, membership);
            }
            channel.fleet.enforce();
        }
        List<FleetClient> limited = new ArrayList<>();
        for (Client client : allClients) {
            if (client.config().limits().equals(Limits.NONE)) {
                client.fleet = null;
            } else {
                client.fleet = client.fleet == null ? new FleetClient(client, membership, now) : client.fleet;
                limited.add(client.fleet);
            }
        }
        clients = limited;
    }

    public Report report(long now) {
        sequence++;
        Backlogs backlogs = new Backlogs(dispatcher.queue(), classes);
        Map<String, Report.Channel> channelReports = new LinkedHashMap<>();
        fleetChannels().forEach(channel -> channelReports.put(channel.name(), channel.report(backlogs, now)));
        Map<String, Report.Client> clientReports = new LinkedHashMap<>();
        clients.forEach(client -> client.addTo(clientReports, sequence, now));
        own = new Report(
                id,
                sequence,
                leaving,
                dispatcher.openTickets(),
                dispatcher.queue().size(),
                retryBudget.balance(now),
                channelReports,
                pools.report(backlogs, sequence, now),
                clientReports);
        return own;
    }

    /** The report that gives this replica's part back. No call may be granted after it. */
    public Report lastReport(long now) {
        leaving = true;
        return report(now);
    }

    /** {@code entries} are all that the store held once the last report was in it. */
    public void receive(List<Entry> entries, long now, List<Decision> out) {
        List<Peer> peers = membership.update(entries, now);
        List<Peer> staying = peers.stream().filter(Peer::stays).toList();
        fleetChannels().forEach(channel -> channel.receive(entries, staying, now));
        pools.receive(peers, now);
        clients.forEach(client -> client.receive(peers, now));
        retryBudget.setPeersBalance(staying.stream()
                .mapToDouble(peer -> peer.report().retryBalance())
                .sum());
        dispatcher.changedAll(now);
        dispatcher.dispatch(now, out);
    }

    public void exchangeFailed(long now, List<Decision> out) {
        membership.exchangeFailed();
        if (membership.state() == Membership.State.CUT_OFF) {
            fleetChannels().forEach(FleetChannel::enforce);
            pools.fallBack(membership.size(), classes, now);
            retryBudget.setPeersBalance(retryBudget.config().reserve() * (1.0 / membership.size() - 1));
            dispatcher.changedAll(now);
            dispatcher.dispatch(now, out);
        }
    }

    /** How long to wait before the next round. */
    public long restNanos() {
        return fleetChannels().anyMatch(FleetChannel::isMoving) ? periodNanos() / HURRY : periodNanos();
    }

    /** Time for a report to be written and for the peers' answers to it to be read. */
    long roundTripNanos() {
        return 5 * periodNanos() / 2;
    }

    private long periodNanos() {
        return Math.clamp(membership.size() * PERIOD_NANOS_PER_REPLICA, MIN_PERIOD_NANOS, MAX_PERIOD_NANOS);
    }

    public Membership.State state() {
        return membership.state();
    }

    /** The replicas that limits are divided among. */
    public int size() {
        return membership.size();
    }

    public FleetStatus status() {
        List<Report> reports = new ArrayList<>(membership.reports());
        if (own != null) {
            reports.add(own);
        }
        return Roster.status(id, membership.state() == Membership.State.CONNECTED, reports);
    }

    private Stream<FleetChannel> fleetChannels() {
        return channels.all().stream().map(channel -> requireNonNull(channel.fleet));
    }
}
