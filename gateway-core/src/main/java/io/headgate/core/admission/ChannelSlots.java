package io.headgate.core.admission;

import io.headgate.core.budget.Demand;
import io.headgate.core.budget.Seconds;
import io.headgate.core.config.Limits;

/**
 * Stage two: how many calls may run on one channel at once. A slot is held from the grant to the end of the stream and
 * comes back only with its ticket, never on a timer. The scheduler's lock owns it.
 */
final class ChannelSlots {
    static final int NO_LIMIT = HiddenCap.NONE;

    /** The share of the slots that lower classes leave free while a higher one is about. */
    private static final double FLOOR_SHARE = 0.1;

    final HiddenCap learned = new HiddenCap();

    final Demand demand = new Demand();
    private int configured = NO_LIMIT;
    private int leased = NO_LIMIT;
    private int peersInFlight;
    private int inFlight;
    private double callSeconds;

    void configure(int concurrency) {
        configured = concurrency == Limits.UNSET ? NO_LIMIT : concurrency;
    }

    int limit() {
        return Math.min(configured, learned.limit());
    }

    /** This replica's part of the limit, and the calls that other replicas are running. */
    void lease(int slots, int elsewhere) {
        leased = slots;
        peersInFlight = elsewhere;
        learned.setPeersInFlight(elsewhere);
    }

    private int held() {
        return Math.min(limit(), leased);
    }

    /** What the provider is running, as far as this replica knows. */
    int fleetInFlight() {
        return inFlight + peersInFlight;
    }

    int inFlight() {
        return inFlight;
    }

    /** Priority cannot recall a running stream, so a lower class leaves some slots free; it always gets one. */
    boolean hasRoom(int rank, long now) {
        boolean leavesFloor =
                inFlight >= limitWithFloor() && demand.above(rank, now).present();
        return inFlight < held() && !leavesFloor;
    }

    private int limitWithFloor() {
        return Math.max(1, held() - Math.max(1, (int) (held() * FLOOR_SHARE)));
    }

    double headroom() {
        return 1 - (double) inFlight / held();
    }

    /** How fast a backlog drains through these slots; infinite when they do not limit it or nothing has ended yet. */
    double callsPerSecond() {
        return limit() == NO_LIMIT ? Double.POSITIVE_INFINITY : limit() / callSeconds;
    }

    double callsPerSecondAbove(int rank, long now) {
        return demand.above(rank, now).callsPerSecond();
    }

    void acquire(int rank, long now) {
        inFlight++;
        demand.record(rank, 0, now);
    }

    void release() {
        inFlight--;
    }

    /** Call it after {@link #release}. */
    void completed(Ticket ticket, long now) {
        callSeconds += (Seconds.of(now - ticket.grantedNanos) - callSeconds) / 16;
        learned.completed(ticket, learned.limit() < configured && inFlight + 1 >= limitWithFloor(), now);
    }
}
