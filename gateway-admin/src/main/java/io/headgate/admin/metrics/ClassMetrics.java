package io.headgate.admin.metrics;

import io.headgate.admin.traffic.Labels;
import io.headgate.core.call.CallRecord;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.WaitCause;
import java.util.EnumSet;
import java.util.List;

/** What has happened to the calls of one priority class. Its own monitor guards it. */
@SuppressWarnings("LongDoubleConversion") // Prometheus holds every value as a double.
public final class ClassMetrics {
    /** The refusals that mean "no capacity", as against a fault of the caller's. */
    private static final List<RefusalReason> SHED = List.of(
            RefusalReason.QUEUE_FULL,
            RefusalReason.PREDICTED_WAIT,
            RefusalReason.WAIT_TIMEOUT,
            RefusalReason.NO_CHANNEL);

    private final Counts calls = new Counts(EnumSet.allOf(CallRecord.Ending.class));
    private final Counts refusals = new Counts(EnumSet.allOf(RefusalReason.class));
    private final Counts waits = new Counts(EnumSet.complementOf(EnumSet.of(WaitCause.NONE)));
    private final Histogram wait = new Histogram();
    private final Histogram duration = new Histogram();
    private final Histogram firstToken = new Histogram();
    private long degraded;
    private long retries;

    synchronized void add(CallRecord call) {
        calls.add(Labels.of(call.ending()));
        String reason = call.reason();
        if (reason != null
                && (call.ending() == CallRecord.Ending.REFUSED || call.ending() == CallRecord.Ending.FAILED)) {
            refusals.add(reason);
        }
        if (call.waitNanos() > 0 && call.waitCause() != WaitCause.NONE) {
            waits.add(Labels.of(call.waitCause()));
        }
        degraded += call.degradedTo() == null ? 0 : 1;
        retries += Math.max(0, call.attempts().size() - 1);
        // A call that was refused on arrival never queued; its zero would flatter the wait just when it is worst.
        if (call.waitNanos() > 0 || !call.attempts().isEmpty()) {
            wait.add(call.waitNanos());
        }
        if (call.ending() == CallRecord.Ending.SERVED) {
            duration.add(call.durationNanos());
        }
        if (call.firstTokenNanos() >= 0) {
            firstToken.add(call.firstTokenNanos());
        }
    }

    public synchronized long served() {
        return calls.of(CallRecord.Ending.SERVED);
    }

    public synchronized long shed() {
        return SHED.stream().mapToLong(refusals::of).sum();
    }

    /** The calls that {@link #waitedMillis} is the sum over. */
    public synchronized long waitedCalls() {
        return wait.count();
    }

    public synchronized long waitedMillis() {
        return Math.round(wait.totalSeconds() * 1000);
    }

    synchronized void writeTo(Snapshot out, String name) {
        calls.forEach((outcome, count) -> out.counter(
                "headgate_calls", "Client calls that have ended.", count, "class", name, "outcome", outcome));
        refusals.forEach((reason, count) -> out.counter(
                "headgate_refusals",
                "Calls that the gateway answered with an error of its own.",
                count,
                "class",
                name,
                "reason",
                reason));
        waits.forEach((cause, count) -> out.counter(
                "headgate_waits",
                "Calls that had to wait, by what held them longest.",
                count,
                "class",
                name,
                "cause",
                cause));
        String[] tags = {"class", name};
        out.counter("headgate_degraded", "Calls moved to their route's stand-in model.", degraded, tags);
        out.counter("headgate_retries", "Attempts after a call's first, failovers included.", retries, tags);
        out.histogram("headgate_queue_wait_seconds", "Time that calls waited for capacity.", wait, tags);
        out.histogram(
                "headgate_call_duration_seconds", "Time from arrival to the end of a served call.", duration, tags);
        out.histogram(
                "headgate_time_to_first_token_seconds",
                "Time from arrival to a stream's first content.",
                firstToken,
                tags);
    }
}
