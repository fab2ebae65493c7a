package io.headgate.core.admission;

import io.headgate.core.budget.Demand;
import io.headgate.core.budget.Seconds;
import io.headgate.core.config.Limits;

/**
 * Stage two: how many calls may run on one channel at once. A slot is held from the grant to the end of the stream and
 * comes back only with its ticket, never on a timer. The scheduler's lock owns it.
 *
 * <p>The limit is configured, or learned from 429s that come whenever a certain number of calls is running.
 */
final class ChannelSlots {
    static final int NO_LIMIT = Integer.MAX_VALUE;

    /** The share of the slots that lower classes leave free while a higher one is about. */
    private static final double FLOOR_SHARE = 0.1;

    /** How long a learned limit stands before one more slot is tried; each success halves it. */
    private static final long PROBE_NANOS = Seconds.toNanos(15);

    private final Demand demand = new Demand();
    private int configured = NO_LIMIT;
    private int learned = NO_LIMIT;
    private int inFlight;
    private double callSeconds;

    /** The most calls that the provider has lately run at once. */
    private int proven;

    private long throttledNanos = -1;
    private long raiseAtNanos;
    private long raiseEveryNanos;

    void configure(int concurrency) {
        configured = concurrency == Limits.UNSET ? NO_LIMIT : concurrency;
    }

    int limit() {
        return Math.min(configured, learned);
    }

    int learnedLimit() {
        return learned;
    }

    int inFlight() {
        return inFlight;
    }

    boolean hasRoom(int rank, long now) {
        int limit = limit();
        if (inFlight < limit / 2 || rank == 0 || !demand.above(rank, now).present()) {
            return inFlight < limit;
        }
        return inFlight < Math.max(1, limit - Math.max(1, (int) (limit * FLOOR_SHARE)));
    }

    double headroom() {
        return 1 - (double) inFlight / limit();
    }

    /** How fast a backlog drains through these slots; infinite when they do not limit it or nothing has ended yet. */
    double callsPerSecond() {
        return limit() == NO_LIMIT ? Double.POSITIVE_INFINITY : limit() / callSeconds;
    }

    void acquire(int rank, long now) {
        inFlight++;
        demand.record(rank, 0, now);
    }

    void release() {
        inFlight--;
    }

    void completed(Ticket ticket, long now) {
        double seconds = Seconds.of(now - ticket.grantedNanos);
        callSeconds += (seconds - callSeconds) / 16;
        // A refusal since its grant means that some of the calls alongside it were never running.
        if (throttledNanos < ticket.grantedNanos) {
            proven = Math.max(proven, ticket.alongside + 1);
        }
        if (learned != NO_LIMIT && now >= raiseAtNanos && proven >= learned) {
            learned++;
            raiseEveryNanos /= 2;
            raiseAtNanos = now + raiseEveryNanos;
        }
    }

    /**
     * Takes in a 429 that no budget accounts for, and says whether a cap on concurrency does. It does not if the
     * provider has run clearly more calls at once than it was running then.
     */
    boolean explainThrottle(Ticket ticket, long now) {
        int running = Math.max(ticket.alongside, inFlight);
        boolean first = throttledNanos < 0;
        throttledNanos = now;
        if (running == 0 || running < proven - 1) {
            learned = NO_LIMIT;
            return false;
        }
        if (!first) {
            restore(Math.max(1, Math.min(learned, Math.max(inFlight, Math.min(running, proven)))), now);
        }
        return true;
    }

    void restore(int learnedLimit, long now) {
        learned = learnedLimit;
        proven = learnedLimit == NO_LIMIT ? 0 : Math.max(proven, learnedLimit);
        raiseEveryNanos = PROBE_NANOS;
        raiseAtNanos = now + PROBE_NANOS;
    }
}
