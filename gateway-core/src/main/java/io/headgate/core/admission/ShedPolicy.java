package io.headgate.core.admission;

import io.headgate.core.budget.Seconds;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.WaitCause;
import org.jspecify.annotations.Nullable;

/**
 * Stage four: what becomes of a call that cannot go now. It waits if it can be served in time, moves to the route's
 * stand-in model if that is much sooner, and is otherwise refused at once. It changes nothing itself.
 */
final class ShedPolicy {
    /** A call moves to the stand-in when it would wait, or has waited, this share of the time that it may. */
    private static final double DEGRADE_SHARE = 0.5;

    sealed interface Verdict {}

    record Wait(WaitCause cause) implements Verdict {}

    record Degrade(String model, Route route) implements Verdict {}

    record Refuse(Refusal refusal, WaitCause cause) implements Verdict {}

    private final Router router;
    private final PriorityCallQueue queue;

    ShedPolicy(Router router, PriorityCallQueue queue) {
        this.router = router;
        this.queue = queue;
    }

    Verdict judge(Admission call, long now) {
        Forecast forecast = forecast(call, call.route, now);
        if (forecast.impossible() != null || forecast.waitNanos() >= untilDegradeNanos(call, now)) {
            Degrade degrade = standIn(call, forecast.impossible() != null ? Long.MAX_VALUE : forecast.waitNanos(), now);
            if (degrade != null) {
                return degrade;
            }
        }
        Refusal refusal = forecast.impossible() != null ? forecast.impossible() : tooSlow(call, forecast, now);
        return refusal == null ? new Wait(forecast.cause()) : new Refuse(refusal, forecast.cause());
    }

    private @Nullable Refusal tooSlow(Admission call, Forecast forecast, long now) {
        if (queue.isTooSmallFor(call)) {
            return queueFull(call, now);
        }
        long left = call.waitLeftNanos(now);
        if (left > 0 && forecast.waitNanos() <= left) {
            return null;
        }
        // By then enough of the backlog has gone, or the provider's pause is over.
        long retryAfter = forecast.cause() == WaitCause.PAUSED ? forecast.waitNanos() : forecast.waitNanos() - left / 2;
        return Refusal.temporary(
                RefusalReason.PREDICTED_WAIT,
                "No capacity in time: this call would wait about " + seconds(forecast.waitNanos()) + " and may wait "
                        + seconds(Math.max(0, left)) + ".",
                retryAfter);
    }

    /** The stand-in, if the call may use it and would wait there for less than {@code waitNanos} and its deadline. */
    @Nullable
    Degrade standIn(Admission call, long waitNanos, long now) {
        String model = call.route.degradeTo;
        if (model == null
                || call.degradedTo != null
                || !call.client.config().models().contains(model)) {
            return null;
        }
        Route route = router.route(call.spec(), model);
        Forecast forecast = forecast(call, route, now);
        boolean sooner = forecast.waitNanos() <= Math.min(waitNanos, Math.max(0, call.waitLeftNanos(now)));
        return forecast.impossible() == null && sooner ? new Degrade(model, route) : null;
    }

    /** How much longer a call waits before the stand-in is considered, or before its deadline if it has none. */
    static long untilDueNanos(Admission call, long now) {
        long untilDegrade = untilDegradeNanos(call, now);
        boolean mayDegrade = call.route.degradeTo != null && call.degradedTo == null && untilDegrade > 0;
        return mayDegrade ? untilDegrade : call.waitLeftNanos(now);
    }

    private static long untilDegradeNanos(Admission call, long now) {
        return (long) (call.maxWaitNanos * DEGRADE_SHARE) - call.waitedNanos(now);
    }

    /** Whom an overfull queue sheds: the newest call of the heaviest client in the lowest class. */
    Admission victim() {
        return queue.heaviestOfLowestClass().calls.last();
    }

    Refusal queueFull(Admission call, long now) {
        return Refusal.temporary(
                RefusalReason.QUEUE_FULL,
                "The gateway's queue is full.",
                forecast(call, call.route, now).waitNanos() / 2);
    }

    Refusal timedOut(Admission call, long now) {
        Forecast forecast = forecast(call, call.route, now);
        return forecast.impossible() != null
                ? forecast.impossible()
                : Refusal.temporary(
                        RefusalReason.WAIT_TIMEOUT,
                        "No capacity came free in the " + seconds(call.maxWaitNanos) + " that this call may wait.",
                        forecast.waitNanos() / 2);
    }

    private Forecast forecast(Admission call, Route route, long now) {
        return Forecast.of(call, route, queue.fairShare(route), now);
    }

    private static String seconds(long nanos) {
        return Math.round(Seconds.of(nanos) * 10) / 10.0 + " s";
    }
}
