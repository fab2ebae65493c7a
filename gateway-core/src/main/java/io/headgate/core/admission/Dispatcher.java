package io.headgate.core.admission;

import static java.util.Objects.requireNonNull;

import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.config.Policy;
import io.headgate.core.retry.RetryBudget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Moves calls between the four stages and commits their answers together, so that no call holds one resource while it
 * waits for another. The scheduler's lock owns it.
 */
final class Dispatcher {
    /** Calls behind one that is saving up may use other targets; this many of a lane's calls are tried. */
    private static final int LOOKAHEAD = 4;

    /** This many are tried for one that fits in what is left of a window. */
    private static final int GAP_LOOKAHEAD = 16;

    /** Bounds the time that one event holds the lock; the timer fires at once for the rest. */
    private static final int MAX_GRANTS_PER_ROUND = 256;

    private static final int MIN_RUNNING_TO_REORDER = 3;

    private final RandomGenerator random;
    private final ChannelPicker picker;
    private final RetryBudget retryBudget;
    private final Turns turns = new Turns();

    /** Every waiting call, queued or backing off. */
    private final NavigableSet<Admission> byDue = new TreeSet<>(
            Comparator.<Admission>comparingLong(call -> call.dueNanos).thenComparingLong(call -> call.sequence));

    private PriorityCallQueue queue;
    private ShedPolicy shedPolicy;
    private long nextRoundNanos = Long.MAX_VALUE;
    private int openTickets;
    private boolean closed;

    Dispatcher(Policy policy, Router router, RetryBudget retryBudget, RandomGenerator random) {
        this.random = random;
        this.picker = new ChannelPicker(random);
        this.retryBudget = retryBudget;
        this.queue = new PriorityCallQueue(policy.classes(), policy.queue());
        this.shedPolicy = new ShedPolicy(router, queue);
    }

    /** Takes up a new policy, and returns the calls that were queued under the old one, oldest first. */
    List<Admission> reconfigure(Policy policy, Router router, long now) {
        List<Admission> queued = byDue.stream()
                .filter(call -> call.state == Admission.State.QUEUED)
                .sorted(Comparator.comparingLong(call -> call.sequence))
                .toList();
        queued.forEach(call -> withdraw(call, now));
        queue = new PriorityCallQueue(policy.classes(), policy.queue());
        shedPolicy = new ShedPolicy(router, queue);
        return queued;
    }

    PriorityCallQueue queue() {
        return queue;
    }

    NavigableSet<Admission> waiting() {
        return byDue;
    }

    long nextWakeNanos() {
        return byDue.isEmpty() ? Long.MAX_VALUE : Math.min(nextRoundNanos, byDue.first().dueNanos);
    }

    /** Grants, queues, degrades or refuses the call. */
    void admit(Admission call, long now, List<Decision> out) {
        Target target = pickAhead(call, now);
        if (target != null) {
            grant(call, target, now, out);
            return;
        }
        if (closed) {
            refuse(call, Refusal.SHUTTING_DOWN, now, out);
            return;
        }
        call.queuedTokens = tokens(call, call.route.targets.getFirst());
        switch (shedPolicy.judge(call, now)) {
            case ShedPolicy.Wait(WaitCause cause) -> enqueue(call, cause, now, out);
            case ShedPolicy.Degrade degrade -> degrade(call, degrade, now, out);
            case ShedPolicy.Refuse(Refusal refusal, WaitCause cause) -> {
                call.waitCause = call.waitCause == WaitCause.NONE ? cause : call.waitCause;
                refuse(call, refusal, now, out);
            }
        }
    }

    /** Grants the call if another channel than the one where it failed can take it now. */
    boolean failOver(Admission call, long now, List<Decision> out) {
        Target target = picker.pick(call, call.rank, now);
        if (target == null || target.channel() == call.failedOn) {
            return false;
        }
        grant(call, target, now, out);
        return true;
    }

    /** A target for a call that has nobody to wait behind. */
    private @Nullable Target pickAhead(Admission call, long now) {
        return call.route.lanes[call.rank] == null ? picker.pick(call, call.rank, now) : null;
    }

    /** Queues the call as it was before a reload, without judging it again. */
    void requeue(Admission call, long now) {
        startWaiting(call, Admission.State.QUEUED, ShedPolicy.untilDueNanos(call, now), now);
        queue.add(call, call.waitCause);
        nextRoundNanos = now;
    }

    private void enqueue(Admission call, WaitCause cause, long now, List<Decision> out) {
        startWaiting(call, Admission.State.QUEUED, ShedPolicy.untilDueNanos(call, now), now);
        Lane lane = queue.add(call, cause);
        if (lane.size() <= LOOKAHEAD || lane.peek(0) == call) {
            nextRoundNanos = now;
        }
        shedOverflow(now, out);
    }

    void shedOverflow(long now, List<Decision> out) {
        while (queue.isOverfull()) {
            Admission victim = shedPolicy.victim();
            withdraw(victim, now);
            ShedPolicy.Degrade standIn = shedPolicy.standIn(victim, 0, now);
            if (standIn == null) {
                refuse(victim, shedPolicy.queueFull(victim, now), now, out);
            } else {
                degrade(victim, standIn, now, out);
            }
        }
    }

    private void degrade(Admission call, ShedPolicy.Degrade standIn, long now, List<Decision> out) {
        call.degradedTo = standIn.model();
        call.route = standIn.route();
        admit(call, now, out);
    }

    void backOff(Admission call, long delayNanos, long now, List<Decision> out) {
        if (closed) {
            refuse(call, Refusal.SHUTTING_DOWN, now, out);
        } else {
            startWaiting(call, Admission.State.BACKING_OFF, delayNanos, now);
        }
    }

    private void startWaiting(Admission call, Admission.State state, long forNanos, long now) {
        call.state = state;
        call.dueNanos = now + forNanos;
        byDue.add(call);
    }

    /** Ends the call's wait, with no decision yet. */
    void withdraw(Admission call, long now) {
        WaitCause cause = WaitCause.RETRY_BACKOFF;
        if (call.state == Admission.State.QUEUED) {
            Lane lane = requireNonNull(call.route.lanes[call.rank]);
            // It may have held a claim.
            nextRoundNanos = lane.size() <= LOOKAHEAD || lane.peek(0) == call ? now : nextRoundNanos;
            cause = queue.remove(call).cause;
        }
        byDue.remove(call);
        call.endWait(cause, now);
        call.state = Admission.State.DECIDING;
    }

    /** The next call whose backoff is over, withdrawn; queued calls that fell due before it are dealt with. */
    @Nullable
    Admission expire(long now, List<Decision> out) {
        while (!byDue.isEmpty() && byDue.first().dueNanos <= now) {
            Admission call = byDue.first();
            if (call.state == Admission.State.BACKING_OFF) {
                withdraw(call, now);
                return call;
            }
            ShedPolicy.Degrade standIn = shedPolicy.standIn(call, Long.MAX_VALUE, now);
            if (standIn != null) {
                withdraw(call, now);
                degrade(call, standIn, now, out);
            } else if (call.waitLeftNanos(now) > 0) {
                byDue.remove(call);
                startWaiting(call, Admission.State.QUEUED, call.waitLeftNanos(now), now);
            } else {
                withdraw(call, now);
                refuse(call, shedPolicy.timedOut(call, now), now, out);
            }
        }
        return null;
    }

    void close(long now, List<Decision> out) {
        closed = true;
        while (!byDue.isEmpty()) {
            Admission call = byDue.first();
            withdraw(call, now);
            refuse(call, Refusal.SHUTTING_DOWN, now, out);
        }
    }

    /** Something about {@code target} changed, which matters if a call waits for it. */
    void changed(Target target, long now) {
        if (queue.size() > 0 && picker.isWatched(target)) {
            nextRoundNanos = now;
        }
    }

    void changedAll(long now) {
        nextRoundNanos = now;
    }

    /** Runs a round if one is due: each lane in turn grants what fits, and claims what its next call waits for. */
    void dispatch(long now, List<Decision> out) {
        if (now < nextRoundNanos) {
            return;
        }
        picker.beginRound();
        turns.begin(queue.lanes());
        long wakeNanos = Long.MAX_VALUE;
        List<Admission> stranded = new ArrayList<>(0);
        int grants = 0;
        for (Turns.Turn turn = turns.next(); turn != null && wakeNanos > now; turn = turns.next()) {
            Admission call = turn.call();
            Lane lane = turn.lane();
            int rank = Math.max(0, turn.rank());
            if (grantPromptCall(turn, now, out) || grantIfFits(call, rank, now, out)) {
                turns.offer(lane);
                wakeNanos = ++grants == MAX_GRANTS_PER_ROUND ? now : wakeNanos;
            } else if (!picker.sawUsableTarget()) {
                withdraw(call, now);
                stranded.add(call);
                turns.offer(lane);
            } else {
                Hold hold = picker.claimSoonest(call, rank, now);
                wakeNanos = Math.min(wakeNanos, hold.untilNanos);
                lane.cause = lane.passedOver == 0 && hold.isHeld() ? hold.cause : lane.cause;
                int reach = hold.leavesGap ? GAP_LOOKAHEAD : Math.min(LOOKAHEAD, lane.route.targets.size());
                if (hold.pool != null && ++lane.passedOver < reach) {
                    turns.offer(lane);
                }
            }
        }
        nextRoundNanos = wakeNanos;
        stranded.forEach(call -> admit(call, now, out));
    }

    private boolean grantIfFits(Admission call, int rank, long now, List<Decision> out) {
        Target target = picker.pick(call, rank, now);
        if (target != null) {
            grant(call, target, now, out);
        }
        return target != null;
    }

    /**
     * After a pause, a burst or an outage, the oldest calls are late already, and would make those behind them late
     * too. So the turn goes to the client's oldest call that is not, unless so few run at once that the order would
     * show.
     */
    private boolean grantPromptCall(Turns.Turn turn, long now, List<Decision> out) {
        Admission late = turn.call();
        boolean yields = late.mayYield(now);
        boolean heldByOutage = late.rank == 0 && turn.lane().cause == WaitCause.NO_CHANNEL;
        if (late.waitedNanos(now) <= Hold.PROMPT_NANOS || !(yields || heldByOutage)) {
            return false;
        }
        Admission prompt = turn.lane().oldestPrompt(late.client, now);
        Target target = prompt == null ? null : picker.pick(prompt, late.rank, now);
        if (prompt == null
                || target == null
                || target.channel().slots.inFlight() < MIN_RUNNING_TO_REORDER
                || !(yields || target.channel().circuit.isRecovering(now))) {
            return false;
        }
        grant(prompt, target, now, out);
        return true;
    }

    private void grant(Admission call, Target target, long now, List<Decision> out) {
        double tokens = tokens(call, target);
        FairShare fairShare = queue.fairShare(call.route);
        if (fairShare != null && fairShare.served(call, tokens)) {
            nextRoundNanos = now;
        }
        if (call.state == Admission.State.QUEUED) {
            withdraw(call, now);
        }
        ProviderChannel channel = target.channel();
        Ticket ticket = new Ticket(call, target, now, channel.circuit.send(now), TokenGate.reserve(target, call, now));
        channel.slots.acquire(call.rank, now);
        if (call.attempts++ == 0) {
            retryBudget.recordFirstAttempt(now);
        }
        openTickets++;
        call.client.attemptStarted();
        call.state = Admission.State.RUNNING;
        out.add(new Decision.Granted(
                call.call,
                ticket,
                channel.config,
                target.providerModel(),
                call.degradedTo,
                Math.round(target.tokens(call.estimate)),
                call.waitedNanos(now),
                call.waitCause));
    }

    /** Takes back what {@link #grant} gave, except the tokens, which are spent. */
    void release(Ticket ticket, long now) {
        ticket.finished = true;
        openTickets--;
        ticket.target.channel().slots.release(ticket.rank, now);
        ticket.admission.client.attemptEnded();
        ticket.admission.resume(now);
        changed(ticket.target, now);
    }

    int openTickets() {
        return openTickets;
    }

    /** Whether a lane's first call is held by nothing that a timer or an event would end. */
    boolean hasLostWakeUp() {
        return nextRoundNanos == Long.MAX_VALUE && queue.size() > 0 && openTickets == 0;
    }

    /** Even a call that uses no tokens takes a turn. */
    private static double tokens(Admission call, Target target) {
        return Math.max(1, target.tokens(call.estimate));
    }

    /** Ends a call that is not waiting and holds no ticket. */
    void refuse(Admission call, Refusal refusal, long now, List<Decision> out) {
        call.end(call.attempts == 0 ? null : Usage.NONE, now);
        out.add(refusal.toDecision(call.call, call.waitedNanos(now), call.waitCause, random));
    }
}
