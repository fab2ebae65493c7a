package io.headgate.core.admission;

import io.headgate.core.budget.Seconds;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.RetryHint;

/**
 * Finds a cap on concurrency that a provider shows only by 429s. Such a cap is no less than the {@link ProvenCount},
 * and no more than the count at any 429 that it caused; a rate limit soon breaks one bound or the other. After a 429,
 * calls go beyond the proven count step by step, and a second 429 that leaves the bounds standing makes it the limit.
 * If calls are quick and a 429 costs a pause, the first one does. The scheduler's lock owns it.
 */
final class HiddenCap {
    static final int NONE = Integer.MAX_VALUE;

    /** The share by which a large count may be off, since some calls and replies are slow on the wire. */
    private static final double COUNT_ERROR = 0.04;

    /** A count whose bounds are within this share of each other is known well enough to be enforced. */
    private static final double CLOSE_COUNT = 0.1;

    /** A 429 with fewer calls running than this is far likelier to have another cause than a cap. */
    private static final int TELLING_COUNT = 4;

    /** Tries that stood up to this many times the cap show that it was none, or has been changed. */
    private static final double OUTGROWN = 1.25;

    /** Steps grow until they reach this many times the count at the 429, so that no backlog is let loose at once. */
    private static final int CLEARED = 8;

    /** After this long, a 429 says nothing about the next. */
    private static final long MEMORY_NANOS = Seconds.toNanos(60);

    /** Other replicas' calls are heard of this late, so 429s that are closer together show the same count. */
    private static final long PEERS_LAG_NANOS = Seconds.toNanos(0.25);

    /** The share of the way to the present count that the proven one falls with each 429 below it. */
    private static final double PROVEN_DECAY = 0.25;

    /** A cap does harm if it lets through less than this share of the calls that went between the 429s before it. */
    private static final double HARMFUL_PACE = 0.85;

    /** A slower refusal was held up at the provider, and not on the way. */
    private static final long MAX_ONE_WAY_NANOS = Seconds.toNanos(0.05);

    /**
     * A 429 that no budget accounts for.
     *
     * @param endsPerSecond how fast the running calls end
     * @param doubtful whether another limit may account for it too, so that a cap should be tried again soon
     * @param quick whether calls are so quick that, were a rate what refused, this many slots would use it all
     */
    record Refused(
            Ticket ticket, int inFlight, double endsPerSecond, Failure failure, boolean doubtful, boolean quick) {
        /** What a try beyond the cap would cost. */
        long pauseNanos() {
            return doubtful ? 0 : failure.retryAfterNanos();
        }
    }

    /** What the provider was probably running when a refused call arrived, and the most that it can have been. */
    private record Count(int running, int most) {
        boolean isTelling() {
            return running >= TELLING_COUNT && most - running <= 1 + CLOSE_COUNT * most;
        }
    }

    final ProvenCount proven = new ProvenCount();
    private final Patience patience = new Patience();

    /** The most calls that may run, or {@link #NONE}. */
    private int allowed = NONE;

    /** Whether {@link #allowed} is a limit, or only a step on the way up. */
    private boolean enforced;

    /** The count that the last 429 pointed to. */
    private int suspect;

    /** The most that a cap can be, or 0 if the last 429 was not a cap's. */
    private int ceiling;

    /** How many runs of 429s since the first have come at that count. */
    private int confirmations;

    /** Whether the last 429 came below the proven count. */
    private boolean strayed;

    private boolean explained;

    /** How far off the count of running calls may be because other replicas' calls are heard of late. */
    private double peersError;

    private long throttledNanos = -1;
    private long throttledNumber;
    private double callsPerSecondBefore;
    private long steppedNanos;

    int limit() {
        return enforced ? allowed : NONE;
    }

    void setPeersInFlight(int calls) {
        peersError = Math.sqrt(calls);
    }

    /** Each step waits to hear that the one before it was not refused. */
    long readyAt(int inFlight, long now) {
        return enforced || inFlight < allowed ? now : Math.max(now, steppedNanos + proven.roundTripNanos());
    }

    void granted(int alongside, long now) {
        proven.granted(now);
        if (!enforced && alongside >= allowed) {
            step(Math.max(ceiling, suspect));
            steppedNanos = now;
            allowed = allowed > CLEARED * suspect || now - throttledNanos > MEMORY_NANOS ? NONE : allowed;
        }
    }

    private void step(int expected) {
        allowed += 1 + Math.max((expected - allowed) / 32, (allowed - expected) / 4);
    }

    /** The calls a second below which the limit is doing harm, if a rate is what refused them. */
    double harmfulCallsPerSecond() {
        return HARMFUL_PACE * callsPerSecondBefore;
    }

    /** A call completed while the slots were all but full. */
    void tryMore(boolean harmful, long now) {
        if (patience.runsOut(harmful, peersError > 0, now)) {
            step(suspect);
        }
    }

    /** Says whether the cap accounts for the 429. */
    boolean explain(Refused throttle, long now) {
        Ticket ticket = throttle.ticket();
        proven.refused(ticket.provenBefore, now - ticket.grantedNanos);
        int running =
                Math.max(1, throttle.inFlight() - proven.grantedAfter(ticket.grantedNanos + oneWayNanos(ticket, now)));
        Count count = new Count(running, Math.max(ticket.alongside, throttle.inFlight()));
        if (ticket.grantedNanos >= throttledNanos) {
            boolean first = throttledNanos < 0 || now - throttledNanos > MEMORY_NANOS;
            callsPerSecondBefore = first ? 0 : (ticket.number - throttledNumber) / Seconds.of(now - throttledNanos);
            boolean secondOpinion = !first && (peersError == 0 || now - throttledNanos > PEERS_LAG_NANOS);
            throttledNanos = now;
            throttledNumber = ticket.number;
            explained = judge(throttle, count, first, secondOpinion, now);
        } else if (confirmations == 0 && ceiling > 0) {
            // Once the last refusal of a burst is in, what is left is what the provider took.
            ceiling = Math.min(ceiling, count.most);
            allowed = Math.min(allowed, Math.max(running, proven.calls()));
            suspect = Math.min(suspect, allowed);
        }
        return explained;
    }

    private static long oneWayNanos(Ticket refused, long now) {
        return Math.min(MAX_ONE_WAY_NANOS, (now - refused.grantedNanos) / 2);
    }

    /** The first 429 of a run has another cause, or confirms the suspected cap, or raises a new suspicion. */
    private boolean judge(Refused throttle, Count count, boolean first, boolean secondOpinion, long now) {
        double error = peersError + (enforced ? 0 : Math.floor(COUNT_ERROR * count.most));
        boolean belowProven = count.most == 0 || count.most + error < proven.calls();
        boolean untried = enforced && allowed <= suspect && peersError == 0;
        // A rate that a false cap nearly keeps to would otherwise wear it down one slot and one 429 at a time.
        if (belowProven || (untried && strayed) || isTimed(throttle.failure())) {
            return stray(count.most, throttle.inFlight());
        }
        strayed = untried;
        if (isWithinCeiling(count, error) && (enforced || secondOpinion)) {
            // Some calls end while a reply is on its way, and a cap that is one too high costs another pause.
            double ending = throttle.endsPerSecond() * Seconds.of(oneWayNanos(throttle.ticket(), now));
            confirm(count.running - (int) Math.sqrt(2 * ending), count.most);
            enforce(throttle.pauseNanos(), now);
            // Where a limit for each second fits too, both stand until a try is refused.
            return !throttle.doubtful() || confirmations > 1;
        }
        suspectAnew(throttle, count, first, now);
        return false;
    }

    private boolean isWithinCeiling(Count count, double error) {
        return ceiling > 0
                && (enforced
                        ? proven.calls() - error <= OUTGROWN * ceiling + 1
                        : Math.max(proven.calls(), count.running) - error <= ceiling);
    }

    private void suspectAnew(Refused throttle, Count count, boolean first, long now) {
        ceiling = count.most;
        // A second 429 would cost another pause, and a cap that is wrong does quick calls no harm.
        if (first && throttle.quick() && throttle.pauseNanos() > 0 && peersError == 0 && count.isTelling()) {
            stepFrom(Math.max(proven.calls(), count.running));
            enforce(throttle.pauseNanos(), now);
        } else {
            stepFrom(Math.max(proven.calls(), (proven.calls() + count.running) / 2));
        }
    }

    private void confirm(int running, int most) {
        boolean tried = allowed > suspect;
        confirmations = tried ? confirmations + 1 : Math.max(1, confirmations);
        if (!enforced || allowed != suspect + 1) {
            // Some of a run of tries may have stood before one was refused.
            int stood = Math.max(proven.calls(), enforced && tried ? suspect : running);
            suspect = Math.max(1, Math.min(stood, Math.min(most, enforced ? allowed - 1 : ceiling)));
        }
        proven.lowerTo(suspect);
    }

    /** Another limit refused, or the cap has been lowered. Returns whether the cap is too well known to give up. */
    private boolean stray(int most, int inFlight) {
        // A provider may free a slot only just after its reply has ended.
        boolean lagging = confirmations > 0 && !strayed && most == allowed - 1 && most > 0;
        strayed = true;
        proven.lowerTo(proven.calls() - (int) Math.ceil(PROVEN_DECAY * (proven.calls() - inFlight)));
        if (lagging) {
            allowed = most;
            suspect = Math.min(suspect, most);
            return confirmations > 1;
        }
        confirmations -= 2;
        if (confirmations <= 0) {
            ceiling = 0;
            stepFrom(enforced ? allowed : NONE);
        }
        return confirmations > 0;
    }

    /** Only a refill can be foretold to a fraction of a second. The shortest hint stands for "at once". */
    private static boolean isTimed(Failure failure) {
        return failure.retryAfterNanos() > RetryHint.FLOOR_NANOS
                && failure.retryAfterNanos() % Seconds.toNanos(0.1) != 0;
    }

    void restore(int learned, long now) {
        ceiling = 0;
        stepFrom(learned);
        if (learned != NONE) {
            confirmations = 2;
            enforce(0, now);
        }
    }

    private void stepFrom(int count) {
        suspect = Math.max(1, count);
        allowed = suspect;
        enforced = false;
        confirmations = 0;
    }

    private void enforce(long pauseNanos, long now) {
        allowed = suspect;
        ceiling = suspect;
        enforced = true;
        patience.restart(pauseNanos, confirmations, now);
    }
}
