package io.headgate.core.admission;

import io.headgate.core.config.Secret;
import io.headgate.core.fleet.Entry;
import io.headgate.core.fleet.Membership;
import io.headgate.core.fleet.Peer;
import io.headgate.core.fleet.Register;
import io.headgate.core.fleet.Report;
import io.headgate.core.fleet.SlotLease;
import io.headgate.core.retry.Circuit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** What replicas share of one channel: its slots, its drain and its parking. The scheduler's lock owns it. */
final class FleetChannel {
    private static final double SPARE_SHARE = 0.1;

    private final ProviderChannel channel;
    private final Membership membership;
    private final SlotLease lease;
    private final Register<Boolean> drained = new Register<>(false);
    private Register<Integer> learnedCap = new Register<>(ChannelSlots.NO_LIMIT);
    private Register<String> parked = new Register<>("");
    private int key;
    private boolean peersBusy;

    /** Until then the channel's cap may be an earlier process's, which is older than any that the fleet has. */
    private boolean peersHeard;

    FleetChannel(ProviderChannel channel, String self, Membership membership) {
        this.channel = channel;
        this.membership = membership;
        this.lease = new SlotLease(self);
    }

    String name() {
        return channel.config.name();
    }

    boolean isMoving() {
        return lease.isMoving();
    }

    /** Whether a peer still has calls on the channel, or has yet to hear that it is drained. */
    boolean peersBusy() {
        return peersBusy;
    }

    Report.Channel report(Backlogs backlogs, long now) {
        Secret apiKey = channel.config.endpoint().apiKey();
        int presentKey = apiKey == null ? 0 : apiKey.value().hashCode() & 0xFFFF;
        if (presentKey != key) {
            key = presentKey;
            parked = new Register<>("");
        }
        Register.Value<Integer> cap = learnedCap.publish(peersHeard ? cap(now) : learnedCap.value());
        double[] waiting = backlogs.calls(channel);
        double callsPerSecond = channel.slots.demand.own(0, waiting.length, now).callsPerSecond();
        Report.Slots slots = claim(waiting, callsPerSecond, now);
        enforce();
        return new Report.Channel(
                drained.publish(channel.drained),
                origin(),
                key,
                parked.publish(parkedFor(now)),
                cap,
                slots,
                callsPerSecond);
    }

    private int origin() {
        return Report.hashOf(Account.origin(channel.config));
    }

    private Report.Slots claim(double[] waiting, double callsPerSecond, long now) {
        ChannelSlots slots = channel.slots;
        if (slots.limit() == ChannelSlots.NO_LIMIT) {
            return lease.unlimited(slots.inFlight());
        }
        // Running calls are taken to be of each class in the proportion that was sent lately.
        List<Integer> wanted = new ArrayList<>(waiting.length);
        int counted = 0;
        for (int rank = 0; rank < waiting.length; rank++) {
            double upToHere = slots.demand.own(0, rank + 1, now).callsPerSecond();
            int running = (int) Math.round(callsPerSecond > 0 ? slots.inFlight() * upToHere / callsPerSecond : 0);
            wanted.add(running - counted + (int) waiting[rank]);
            counted = running;
        }
        int spare = slots.demand.own(0, 1, now).present() ? 1 + (int) (wanted.getFirst() * SPARE_SHARE) : 0;
        return lease.claim(
                slots.limit(), slots.inFlight(), Arrays.stream(waiting).sum() > 0, wanted, spare);
    }

    void receive(List<Entry> entries, List<Peer> peers, long now) {
        Map<String, Report.Channel> live = new TreeMap<>();
        Map<String, Report.Slots> claims = new TreeMap<>();
        for (Peer peer : peers) {
            Report.Channel theirs = peer.report().channels().get(name());
            if (theirs != null) {
                live.put(peer.report().id(), theirs);
                claims.put(peer.report().id(), theirs.slots());
            }
        }
        mergeDrain(entries, now);
        int origin = origin();
        List<Report.Channel> sameServer = live.values().stream()
                .filter(theirs -> theirs.origin() == origin)
                .toList();
        mergeParking(sameServer, now);
        mergeCap(sameServer, now);
        lease.settle(channel.slots.limit(), claims);
        peersBusy = lease.peersRunning() > 0
                || live.values().stream().anyMatch(theirs -> !theirs.drained().value());
        enforce();
    }

    /**
     * One replica's doubt does not lift the fleet's cap, since its count of running calls is rough and every backlog
     * would be let loose. A cap that is wrong grows until it no longer binds.
     */
    private int cap(long now) {
        if (channel.slots.learned.limit() == ChannelSlots.NO_LIMIT && membership.size() > 1) {
            adoptCap(learnedCap.value(), now);
        }
        return channel.slots.learned.limit();
    }

    private void mergeCap(List<Report.Channel> live, long now) {
        List<Register.Value<Integer>> heard =
                live.stream().map(Report.Channel::learnedCap).toList();
        boolean defers = !peersHeard && heard.stream().anyMatch(theirs -> theirs.version() > 0);
        peersHeard = true;
        adoptCap(learnedCap.merge(defers ? learnedCap.value() : cap(now), heard), now);
    }

    /** The cap and the parking were another server's. */
    void moved() {
        learnedCap = new Register<>(ChannelSlots.NO_LIMIT);
        parked = new Register<>("");
    }

    private void adoptCap(int cap, long now) {
        if (cap != channel.slots.learned.limit()) {
            channel.slots.learned.restore(cap, now);
        }
    }

    /** The reports of replicas that are gone count too, so that a drain outlasts a restart of them all. */
    private void mergeDrain(List<Entry> entries, long now) {
        List<Register.Value<Boolean>> heard = entries.stream()
                .map(entry -> entry.report().channels().get(name()))
                .filter(Objects::nonNull)
                .map(Report.Channel::drained)
                .toList();
        boolean isDrained = drained.merge(channel.drained, heard);
        if (isDrained != channel.drained) {
            channel.setDrained(isDrained, now);
        }
    }

    private void mergeParking(List<Report.Channel> live, long now) {
        List<Register.Value<String>> heard = live.stream()
                .filter(theirs -> theirs.key() == key)
                .map(Report.Channel::parked)
                .toList();
        String reason = parked.merge(parkedFor(now), heard);
        if (!reason.equals(parkedFor(now))) {
            channel.circuit.reset(now);
            if (!reason.isEmpty()) {
                channel.circuit.park(reason, false, now);
            }
        }
    }

    private String parkedFor(long now) {
        return channel.circuit.state(now) == Circuit.State.PARKED ? channel.circuit.detail() : "";
    }

    /** A replica that is joining holds nothing, since it does not know what is drained or paused. */
    void enforce() {
        int limit = channel.slots.limit();
        if (membership.state() == Membership.State.CUT_OFF) {
            lease.assume(membership.evenShare(limit));
            peersBusy = false;
        }
        boolean free = limit == ChannelSlots.NO_LIMIT && membership.state() != Membership.State.JOINING;
        channel.slots.lease(free ? ChannelSlots.NO_LIMIT : lease.held(), lease.peersRunning());
    }
}
