package io.headgate.core.admission;

import io.headgate.core.budget.Demand;
import io.headgate.core.budget.Seconds;
import io.headgate.core.config.Limits;
import io.headgate.core.provider.Failure;

/**
 * Stage two: how many calls may run on one channel at once. A slot is held from the grant to the end of the stream and
 * comes back only with its ticket, never on a timer. The scheduler's lock owns it.
 */
final class ChannelSlots {
    static final int NO_LIMIT = HiddenCap.NONE;

    /** The share of the slots that lower classes do not hold while a higher one is about. */
    private static final double FLOOR_SHARE = 0.1;

    /** Lower-class calls a second at which no slot need stand idle, and how many fewer call for one that does. */
    private static final double AMPLE_TURNOVER = 6;

    private static final double TURNOVER_PER_IDLE_SLOT = 1.4;

    /** Below this many lower-class calls a second, their last slot is not taken straight after another. */
    private static final double SLOW_TURNOVER = 4;

    private static final double MAX_SPACING_SECONDS = 0.25;

    /** Lower classes that get less than this share of what the first does are being squeezed out. */
    private static final double SQUEEZED_SHARE = 0.2;

    /** A slower refusal was held up at the provider, and not on the way. */
    private static final double MAX_ONE_WAY_SECONDS = 0.05;

    final HiddenCap learned = new HiddenCap();

    final Demand demand = new Demand();
    private int configured = NO_LIMIT;
    private int leased = NO_LIMIT;
    private int peersInFlight;
    private int inFlight;
    private int lowerInFlight;
    private long startedNanos;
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

    /**
     * When a call may take a slot; {@link Hold#UNKNOWN} if another must end first. Priority cannot recall a running
     * stream, so lower classes never hold the last few slots, though they always get one. The faster their own calls
     * turn over, the sooner a slot comes by itself, and the fewer of those few must also stand idle.
     */
    long readyAt(int rank, long now) {
        if (inFlight >= held()) {
            return Hold.UNKNOWN;
        }
        if (inFlight + 1 < limitWithFloor() || !demand.above(rank, now).present()) {
            return now;
        }
        double turnover = demand.own(rank, Integer.MAX_VALUE, now).callsPerSecond();
        double idleNeeded = (AMPLE_TURNOVER - turnover) / TURNOVER_PER_IDLE_SLOT;
        if (inFlight >= limitWithFloor() && (lowerInFlight >= limitWithFloor() || held() - inFlight - 1 < idleNeeded)) {
            return Hold.UNKNOWN;
        }
        // Calls that start together end together, and leave a long time in which no slot comes free.
        double spacing = turnover < SLOW_TURNOVER ? Math.min(MAX_SPACING_SECONDS, callSeconds / held()) : 0;
        return Math.max(now, startedNanos + Seconds.toNanos(spacing));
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
        lowerInFlight += rank > 0 ? 1 : 0;
        startedNanos = now;
        learned.running(fleetInFlight());
        demand.record(rank, 0, now);
    }

    void release(int rank) {
        lowerInFlight -= rank > 0 ? 1 : 0;
        inFlight--;
    }

    /** Call it after {@link #release}. */
    void completed(Ticket ticket, long now) {
        callSeconds += (Seconds.of(now - ticket.grantedNanos) - callSeconds) / 16;
        if (learned.limit() < configured && inFlight + 1 >= limitWithFloor()) {
            double lower = demand.own(1, Integer.MAX_VALUE, now).callsPerSecond();
            learned.tryMore(lower < SQUEEZED_SHARE * demand.own(0, 1, now).callsPerSecond(), now);
        }
    }

    /** Takes in a 429 that no budget accounts for, and says whether a cap on concurrency does. */
    boolean explainThrottle(Ticket ticket, Failure failure, boolean doubtful, long now) {
        double oneWaySeconds = Math.min(MAX_ONE_WAY_SECONDS, Seconds.of(now - ticket.grantedNanos) / 2);
        double onWire = demand.above(Integer.MAX_VALUE, now).callsPerSecond() * oneWaySeconds;
        return learned.explainThrottle(ticket, fleetInFlight(), onWire, failure, doubtful, now);
    }
}
