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

    /** Lower classes that get less than this share of what the first does are squeezed out, or absent. */
    private static final double SQUEEZED_SHARE = 0.2;

    /** Calls this quick fill no more slots than a second's burst does. */
    private static final double QUICK_CALL_SECONDS = 1;

    /**
     * The count of running calls has settled once they take less than this share of the time that they have been sent.
     */
    private static final double SETTLED_SHARE = 0.75;

    final HiddenCap learned = new HiddenCap();

    final Demand demand = new Demand();
    private final Occupancy all = new Occupancy();
    private final Occupancy firstClass = new Occupancy();
    private int configured = NO_LIMIT;
    private int leased = NO_LIMIT;
    private int peersInFlight;
    private long startedNanos;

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

    /** A cap that was learned since the last round has yet to be leased. */
    private int held() {
        return leased == NO_LIMIT ? Math.max(1, limit() - peersInFlight) : Math.min(limit(), leased);
    }

    /** What the provider is running, as far as this replica knows. */
    int fleetInFlight() {
        return inFlight() + peersInFlight;
    }

    int inFlight() {
        return all.inFlight();
    }

    /**
     * When a call may take a slot; {@link Hold#UNKNOWN} if another must end first. Priority cannot recall a running
     * stream, so lower classes never hold the last few slots, though they always get one. The faster their own calls
     * turn over, the sooner a slot comes by itself, and the fewer of those few must also stand idle.
     */
    long readyAt(int rank, long now) {
        int inFlight = inFlight();
        if (inFlight >= held()) {
            return Hold.UNKNOWN;
        }
        if (inFlight + 1 < limitWithFloor() || !demand.above(rank, now).present()) {
            return learned.readyAt(fleetInFlight(), now);
        }
        double turnover = demand.own(rank, Integer.MAX_VALUE, now).callsPerSecond();
        double idleNeeded = (AMPLE_TURNOVER - turnover) / TURNOVER_PER_IDLE_SLOT;
        int lowerInFlight = inFlight - firstClass.inFlight();
        if (inFlight >= limitWithFloor() && (lowerInFlight >= limitWithFloor() || held() - inFlight - 1 < idleNeeded)) {
            return Hold.UNKNOWN;
        }
        // Calls that start together end together, and leave a long time in which no slot comes free.
        double spacing = turnover < SLOW_TURNOVER ? Math.min(MAX_SPACING_SECONDS, all.callSeconds() / held()) : 0;
        return Math.max(now, startedNanos + Seconds.toNanos(spacing));
    }

    private int limitWithFloor() {
        return Math.max(1, held() - Math.max(1, (int) (held() * FLOOR_SHARE)));
    }

    double headroom() {
        return 1 - (double) inFlight() / held();
    }

    /** How fast a backlog drains through these slots; infinite when they do not limit it or nothing has ended yet. */
    double callsPerSecond() {
        return limit() == NO_LIMIT ? Double.POSITIVE_INFINITY : limit() / all.endedCallSeconds();
    }

    double callsPerSecondAbove(int rank, long now) {
        return demand.above(rank, now).callsPerSecond();
    }

    void acquire(int rank, long now) {
        int alongside = fleetInFlight();
        count(rank, 1, now);
        learned.granted(alongside, now);
        startedNanos = now;
        demand.record(rank, 0, now);
    }

    void release(int rank, long now) {
        count(rank, -1, now);
    }

    private void count(int rank, int calls, long now) {
        learned.proven.observe(fleetInFlight(), now);
        all.add(calls, now);
        firstClass.add(rank == 0 ? calls : 0, now);
    }

    /** Call it after {@link #release}. */
    void completed(Ticket ticket, long now) {
        double tookSeconds = Seconds.of(now - ticket.grantedNanos);
        all.completed(tookSeconds);
        if (ticket.rank == 0) {
            firstClass.completed(tookSeconds);
        }
        if (learned.limit() < configured && inFlight() + 1 >= limitWithFloor()) {
            learned.tryMore(isLimitHarmful(now), now);
        }
    }

    /** Whether the learned cap is worth trying again soon, in case a rate is what refused. */
    private boolean isLimitHarmful(long now) {
        double first = demand.own(0, 1, now).callsPerSecond();
        double lower = demand.own(1, Integer.MAX_VALUE, now).callsPerSecond();
        double slotsOfFirst = first * firstClass.callSeconds();
        return slotsOfFirst + Math.sqrt(slotsOfFirst) > learned.limit()
                || (!isQuick(now)
                        && (lower < SQUEEZED_SHARE * first || first + lower < learned.harmfulCallsPerSecond()));
    }

    /** Takes in a 429 that no budget accounts for, and says whether a cap on concurrency does. */
    boolean explainThrottle(Ticket ticket, Failure failure, boolean doubtful, long now) {
        return learned.explain(
                new HiddenCap.Refused(
                        ticket,
                        fleetInFlight(),
                        all.hasCompleted() ? inFlight() / Math.max(0.01, all.callSeconds()) : 0,
                        failure,
                        doubtful,
                        isQuick(now)),
                now);
    }

    private boolean isQuick(long now) {
        double callSeconds = Math.max(all.callSeconds(), firstClass.callSeconds());
        return all.hasCompleted() && callSeconds < Math.min(QUICK_CALL_SECONDS, demand.ageSeconds(now) * SETTLED_SHARE);
    }
}
