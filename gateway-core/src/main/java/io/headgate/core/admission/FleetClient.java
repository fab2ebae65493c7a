package io.headgate.core.admission;

import io.headgate.core.budget.Bucket;
import io.headgate.core.budget.Seconds;
import io.headgate.core.config.Limits;
import io.headgate.core.fleet.Membership;
import io.headgate.core.fleet.Odometer;
import io.headgate.core.fleet.Peer;
import io.headgate.core.fleet.Report;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What replicas share of one client's quota. Each charges the whole quota for its peers' calls. A call within this
 * replica's part of what is left goes at once; any other is entered in the reports, and waits until the peers' own
 * calls are known. So a burst is neither refused while there is quota nor let in once for each replica. The scheduler's
 * lock owns it.
 */
final class FleetClient {
    private static final int REQUESTS = 0;
    private static final int TOKENS = 1;
    private static final long LINGER_NANOS = 2 * Membership.EXPIRY_NANOS;

    /** The part of what is left that the fleet may spend in a round, which is repeated before the peers' use shows. */
    private static final double PART_PER_ROUND = 0.5;

    private final Client client;
    private final Membership membership;
    private final Odometer odometer;
    private final double[] used = new double[2];
    private final double[] allowedUpTo = new double[2];
    private final double[] unconfirmed = new double[2];
    private final double[] peersUnconfirmed = new double[2];

    /** Since the last round: the calls whose wait has ended, and those of them that were let in. */
    private final double[] decided = new double[2];

    private final double[] confirmed = new double[2];

    /** What peers took beyond the most debt that they may cause. */
    private final double[] writtenOff = new double[2];

    private double requestsAtRound;
    private int allowedOpen;
    private int peersOpen;

    FleetClient(Client client, Membership membership, long now) {
        this.client = client;
        this.membership = membership;
        this.odometer = new Odometer(used.length, LINGER_NANOS, now);
    }

    /** Records what this replica's calls took, and returns by how much to multiply it for peers that are not heard. */
    int took(int requests, double tokens) {
        used[REQUESTS] += requests;
        used[TOKENS] += tokens;
        return membership.state() == Membership.State.CUT_OFF ? membership.size() : 1;
    }

    /** The part of the client's concurrency that is kept for peers which are not heard. */
    int keptForPeers() {
        int limit = client.config().limits().concurrency();
        return membership.state() == Membership.State.CUT_OFF ? limit - membership.evenShare(limit) : 0;
    }

    /** Whether the call that has just entered must wait for the peers' word. */
    boolean needsConfirming() {
        if (membership.state() != Membership.State.CONNECTED || membership.size() == 1) {
            return membership.state() == Membership.State.JOINING;
        }
        boolean firstOfRound = used[REQUESTS] <= requestsAtRound + 1;
        return client.open() > allowedOpen
                || (!firstOfRound && (used[REQUESTS] > allowedUpTo[REQUESTS] || used[TOKENS] > allowedUpTo[TOKENS]));
    }

    /** A call of {@code tokens} starts to wait for the peers' word or, with a sign of -1, stops. */
    void countUnconfirmed(int sign, double tokens) {
        add(unconfirmed, sign, tokens);
    }

    /** Why a call that has waited is over the quota, or null. What is left is divided by how much waits where. */
    @Nullable
    Refusal confirm(double tokens, long now) {
        Limits limits = client.config().limits();
        Refusal refusal = null;
        if (limits.concurrency() != Limits.UNSET
                && !fits(REQUESTS, 1, limits.concurrency() - client.open() - peersOpen)) {
            refusal = client.overConcurrency(now);
        } else if (client.requests != null && !fits(REQUESTS, 1, client.requests.level(now))) {
            refusal = client.overRequests(now + Seconds.toNanos(1 / client.requests.perSecond()), now);
        } else if (client.tokens != null
                && !fits(TOKENS, Math.min(tokens, client.tokens.capacity()), client.tokens.level(now))) {
            refusal = client.overTokens(now + Seconds.toNanos(tokens / client.tokens.perSecond()), now);
        }
        add(decided, 1, tokens);
        add(confirmed, refusal == null ? 1 : 0, tokens);
        return refusal;
    }

    /** {@code level} is what is left with every waiting call charged. */
    private boolean fits(int meter, double cost, double level) {
        double free = level + unconfirmed[meter] + peersUnconfirmed[meter] + confirmed[meter];
        double here = unconfirmed[meter] + decided[meter];
        return level >= 0 || confirmed[meter] + cost / 2 <= free * here / (here + peersUnconfirmed[meter]);
    }

    private static void add(double[] amounts, int calls, double tokensEach) {
        amounts[REQUESTS] += calls;
        amounts[TOKENS] += calls * tokensEach;
    }

    void addTo(Map<String, Report.Client> reports, long sequence, long now) {
        boolean busy = client.open() > 0 || isFarFromFull(client.requests, now) || isFarFromFull(client.tokens, now);
        Odometer.Reading reading = odometer.read(used, busy, sequence, now);
        if (reading != null) {
            List<Double> levels = List.of(level(client.requests, now), level(client.tokens, now));
            reports.put(
                    client.config().name(),
                    new Report.Client(
                            reading, levels, List.of(unconfirmed[REQUESTS], unconfirmed[TOKENS]), client.open()));
        }
    }

    /** A replica that joins starts with a full quota, so a level stays in the reports until it has refilled. */
    private static boolean isFarFromFull(@Nullable Bucket bucket, long now) {
        return bucket != null && bucket.readyAt(bucket.capacity(), now) - now > LINGER_NANOS;
    }

    void receive(List<Peer> peers, long now) {
        double requestsBefore = level(client.requests, now);
        double tokensBefore = level(client.tokens, now);
        peersOpen = 0;
        List.of(peersUnconfirmed, decided, confirmed).forEach(amounts -> Arrays.fill(amounts, 0));
        for (Peer peer : peers) {
            Report.Client theirs = peer.report().clients().get(client.config().name());
            if (theirs != null && peer.stays()) {
                peersOpen += theirs.open();
                Arrays.setAll(
                        peersUnconfirmed,
                        meter -> peersUnconfirmed[meter] + theirs.unconfirmed().get(meter));
            }
            if (theirs != null && peer.isNews()) {
                hear(peer, theirs, now);
            }
        }
        boundDebt(REQUESTS, client.requests, requestsBefore, now);
        boundDebt(TOKENS, client.tokens, tokensBefore, now);
        requestsAtRound = used[REQUESTS];
        allow(REQUESTS, client.requests, now);
        allow(TOKENS, client.tokens, now);
        int limit = client.config().limits().concurrency();
        int room = limit - peersOpen - client.open();
        allowedOpen = limit == Limits.UNSET
                ? Integer.MAX_VALUE
                : client.open() + (room <= 0 ? room : Math.max(client.open() == 0 ? 1 : 0, room / membership.size()));
    }

    private void hear(Peer peer, Report.Client theirs, long now) {
        Report previous = peer.previous();
        if (previous == null) {
            lower(client.requests, theirs.levels().get(REQUESTS), now);
            lower(client.tokens, theirs.levels().get(TOKENS), now);
        } else {
            Report.Client earlier = previous.clients().get(client.config().name());
            double[] added = theirs.used().addedAfter(previous.sequence(), earlier == null ? null : earlier.used());
            client.charge(netOfWriteOff(REQUESTS, added[REQUESTS]), netOfWriteOff(TOKENS, added[TOKENS]), now);
        }
    }

    /** A refund of what was never charged here would mint quota. */
    private double netOfWriteOff(int meter, double added) {
        double cancelled = Math.clamp(-added, 0, writtenOff[meter]);
        writtenOff[meter] -= cancelled;
        return added + cancelled;
    }

    /**
     * A peer may go by a far higher limit during a reload, so peers cause at most a minute's debt. Calls that wait to
     * be confirmed are no debt yet, and each replica may have a whole quota of them.
     */
    private void boundDebt(int meter, @Nullable Bucket bucket, double levelBefore, long now) {
        if (levelBefore >= 0) {
            writtenOff[meter] = 0;
        }
        if (bucket != null) {
            double waiting =
                    Math.min(unconfirmed[meter] + peersUnconfirmed[meter], membership.size() * bucket.capacity());
            double excess = Math.max(0, Math.min(levelBefore, -bucket.capacity() - waiting) - bucket.level(now));
            writtenOff[meter] += excess;
            bucket.take(-excess, now);
        }
    }

    private void allow(int meter, @Nullable Bucket bucket, long now) {
        allowedUpTo[meter] = bucket == null
                ? Double.POSITIVE_INFINITY
                : used[meter] + PART_PER_ROUND * bucket.level(now) / membership.size();
    }

    private static void lower(@Nullable Bucket bucket, double level, long now) {
        if (bucket != null) {
            bucket.set(Math.min(level, bucket.level(now)), now);
        }
    }

    private static double level(@Nullable Bucket bucket, long now) {
        return bucket == null ? Long.MAX_VALUE : bucket.level(now);
    }
}
