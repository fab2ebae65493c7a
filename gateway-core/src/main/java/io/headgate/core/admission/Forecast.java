package io.headgate.core.admission;

import io.headgate.core.budget.Budget;
import io.headgate.core.budget.Seconds;
import io.headgate.core.call.CallSize;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.WaitCause;
import org.jspecify.annotations.Nullable;

/**
 * How long a call would wait for a route.
 *
 * @param waitNanos errs on the short side, since it is used to refuse calls
 * @param impossible why waiting is of no use, or null
 */
record Forecast(long waitNanos, WaitCause cause, @Nullable Refusal impossible) {
    static Forecast of(Admission call, Route route, @Nullable FairShare fairShare, long now) {
        Hold hold = new Hold();
        Hold soonest = new Hold();
        soonest.untilNanos = Hold.UNKNOWN;
        Supply supply = new Supply(call, fairShare == null ? 0 : fairShare.minShare(call.rank));
        Refusal tooLarge = null;

        boolean outOfService = false;
        for (Target target : route.targets) {
            Refusal refusal = tooLarge(call, target, now);
            if (refusal != null) {
                tooLarge = refusal;
            } else if (isWorthWaitingFor(target.channel(), call, now)) {
                hold.clear(now);
                hold.extend(target.channel().circuit.readyAt(now), WaitCause.NO_CHANNEL);
                TokenGate.check(target, call, call.rank, hold, now);
                // These end with some answer, which may come at any moment.
                if (hold.cause == WaitCause.COLD_START || hold.untilNanos == Hold.UNKNOWN) {
                    hold.untilNanos = now;
                }
                if (hold.untilNanos < soonest.untilNanos) {
                    soonest.copy(hold);
                }
                supply.add(target, now);
            } else {
                outOfService = true;
            }
        }
        if (soonest.untilNanos == Hold.UNKNOWN) {
            return new Forecast(
                    0, WaitCause.NO_CHANNEL, outOfService || tooLarge == null ? Refusal.NO_CHANNEL : tooLarge);
        }
        FairShare.Backlog ahead = fairShare == null ? FairShare.Backlog.NONE : fairShare.ahead(call);
        long waitNanos = Math.max(soonest.untilNanos - now, Seconds.toNanos(supply.secondsToServe(ahead)));
        return new Forecast(waitNanos, soonest.isHeld() ? soonest.cause : WaitCause.CONCURRENCY, null);
    }

    /** An outage is expected to go on for as long again as it has lasted. */
    private static boolean isWorthWaitingFor(ProviderChannel channel, Admission call, long now) {
        return !channel.drained
                && switch (channel.circuit.state(now)) {
                    case CLOSED -> true;
                    case OPEN ->
                        Math.max(channel.circuit.outageNanos(now), channel.circuit.readyAt(now) - now)
                                <= call.waitLeftNanos(now);
                    case PARKED -> channel.circuit.readyAt(now) <= now;
                };
    }

    private static @Nullable Refusal tooLarge(Admission call, Target target, long now) {
        Budget budget = TokenGate.tooSmall(target, call.estimate, now);
        if (budget == null && !call.tooLargeFor.contains(target.account())) {
            return null;
        }
        CallSize size = call.spec().size();
        return Refusal.permanent(
                RefusalReason.NEVER_FITS,
                "This call, with a prompt of about " + size.promptTokens() + " tokens"
                        + (size.outputCap() == CallSize.NO_CAP ? "" : " and an output cap of " + size.outputCap())
                        + ", is larger than the whole token limit of every channel that could serve it"
                        + (budget == null ? "" : " (" + (long) budget.capacity() + ")")
                        + ". Waiting will not help; send less.");
    }
}
