package io.headgate.core.admission;

import io.headgate.core.config.ClassConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Divides one bottleneck among those who wait for it: start-time fair queuing between the clients of a class, and
 * minimum shares between classes. It lives only while calls wait, so idle time earns no credit. The scheduler's lock
 * owns it.
 */
final class FairShare {
    /** One client's account within a class. */
    static final class Share {
        final double weight;

        /** The virtual time at which its next call starts; the lowest goes first. */
        double start;

        int calls;
        double tokens;

        Share(double weight) {
            this.weight = weight;
        }
    }

    private static final class OfClass {
        final Map<Client, Share> shares = new HashMap<>();
        final double minShare;
        double virtualTime;
        int calls;
        double tokens;
        double weights;

        /** Tokens by which the class is behind its minimum share. */
        double owed;

        /** The lowest start among its lanes when the dispatcher's round began. */
        double front;

        OfClass(double minShare) {
            this.minShare = minShare;
        }
    }

    /** Work that will be served before a call. */
    record Backlog(double calls, double tokens) {
        static final Backlog NONE = new Backlog(0, 0);
    }

    private final List<OfClass> classes;
    private int calls;

    FairShare(List<ClassConfig> configs) {
        classes = configs.stream().map(config -> new OfClass(config.minShare())).toList();
    }

    boolean isIdle() {
        return calls == 0;
    }

    Share join(Admission call) {
        OfClass waiting = classes.get(call.rank);
        Share share = waiting.shares.computeIfAbsent(
                call.client, client -> new Share(client.config().weight()));
        if (share.calls == 0) {
            share.start = Math.max(share.start, waiting.virtualTime);
            waiting.weights += share.weight;
        }
        count(waiting, share, 1, call.queuedTokens);
        return share;
    }

    void leave(Admission call, Share share) {
        OfClass waiting = classes.get(call.rank);
        count(waiting, share, -1, -call.queuedTokens);
        if (share.calls == 0) {
            waiting.weights -= share.weight;
        }
    }

    private void count(OfClass waiting, Share share, int callCount, double tokens) {
        calls += callCount;
        waiting.calls += callCount;
        waiting.tokens += tokens;
        share.calls += callCount;
        share.tokens += tokens;
    }

    /** Charges a call that was granted, from the queue or straight away, and says whether a class is now owed. */
    boolean served(Admission call, double tokens) {
        boolean anyOwed = false;
        OfClass own = classes.get(call.rank);
        Share share = own.shares.get(call.client);
        if (share != null) {
            own.virtualTime = Math.max(own.virtualTime, share.start);
            share.start += tokens / share.weight;
        }
        for (int rank = 0; rank < classes.size(); rank++) {
            OfClass each = classes.get(rank);
            double owed = each.owed + each.minShare * tokens - (each == own ? tokens : 0);
            // Service beyond the minimum is not held against the class later.
            each.owed = each.calls == 0 ? 0 : Math.max(owed, each == own ? -tokens : owed);
            anyOwed |= each.owed > 0;
        }
        return anyOwed;
    }

    /** Whether the class is behind its minimum share, and so goes before all others. */
    boolean isOwed(int rank) {
        return classes.get(rank).owed > 0;
    }

    double minShare(int rank) {
        return classes.get(rank).minShare;
    }

    void clearFront(int rank) {
        classes.get(rank).front = Double.MAX_VALUE;
    }

    void offerFront(int rank, double start) {
        classes.get(rank).front = Math.min(classes.get(rank).front, start);
    }

    /** How far {@code start} is behind the first in its class, which compares across bottlenecks as tags do not. */
    double lag(int rank, double start) {
        return start - classes.get(rank).front;
    }

    /** All that waits in higher classes, the client's own calls, and what its rivals get while those are served. */
    Backlog ahead(Admission call) {
        double callsAhead = 0;
        double tokensAhead = 0;
        OfClass own = classes.get(call.rank);
        for (int rank = 0; rank < call.rank && own.minShare == 0; rank++) {
            callsAhead += classes.get(rank).calls;
            tokensAhead += classes.get(rank).tokens;
        }
        if (own.calls > 0) {
            Share share = own.shares.get(call.client);
            boolean waiting = share != null && share.calls > 0;
            double weight = call.client.config().weight();
            double ownTokens = share == null ? 0 : share.tokens;
            double rivals = (own.weights - (waiting ? weight : 0)) / weight;
            double tokens = Math.min(own.tokens, ownTokens + (ownTokens + call.queuedTokens) * rivals);
            tokensAhead += tokens;
            callsAhead += own.calls * tokens / own.tokens;
        }
        return new Backlog(callsAhead, tokensAhead);
    }
}
