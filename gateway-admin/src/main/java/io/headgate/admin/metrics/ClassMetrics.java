package io.headgate.admin.metrics;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.admin.traffic.Labels;
import io.headgate.core.call.CallRecord;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.WaitCause;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumSet;
import java.util.List;

/** What has happened to the calls of one priority class. Safe from any thread. */
public final class ClassMetrics {
    /** The refusals that mean "no capacity", as against a fault of the caller's. */
    private static final List<RefusalReason> SHED = List.of(
            RefusalReason.QUEUE_FULL,
            RefusalReason.PREDICTED_WAIT,
            RefusalReason.WAIT_TIMEOUT,
            RefusalReason.NO_CHANNEL);

    private final Counters calls;
    private final Counters refusals;
    private final Counters waits;
    private final Counter degraded;
    private final Counter retries;
    private final Timer wait;
    private final Timer duration;
    private final Timer firstToken;

    ClassMetrics(MeterRegistry registry, String name) {
        String[] tags = {"class", name};
        calls = new Counters(
                registry,
                "headgate.calls",
                "Client calls that have ended.",
                "outcome",
                Counters.labels(EnumSet.allOf(CallRecord.Ending.class)),
                tags);
        refusals = new Counters(
                registry,
                "headgate.refusals",
                "Calls that the gateway answered with an error of its own.",
                "reason",
                Counters.labels(EnumSet.allOf(RefusalReason.class)),
                tags);

        waits = new Counters(
                registry,
                "headgate.waits",
                "Calls that had to wait, by what held them longest.",
                "cause",
                Counters.labels(EnumSet.complementOf(EnumSet.of(WaitCause.NONE))),
                tags);
        degraded = Counter.builder("headgate.degraded")
                .description("Calls moved to their route's stand-in model.")
                .tags(tags)
                .register(registry);
        retries = Counter.builder("headgate.retries")
                .description("Attempts after a call's first, failovers included.")
                .tags(tags)
                .register(registry);
        wait = Histograms.register(registry, "headgate.queue.wait", "Time that calls waited for capacity.", tags);
        duration = Histograms.register(
                registry, "headgate.call.duration", "Time from arrival to the end of a served call.", tags);
        firstToken = Histograms.register(
                registry, "headgate.time.to.first.token", "Time from arrival to a stream's first content.", tags);
    }

    void add(CallRecord call) {
        calls.get(Labels.of(call.ending())).increment();
        String reason = call.reason();
        if (reason != null
                && (call.ending() == CallRecord.Ending.REFUSED || call.ending() == CallRecord.Ending.FAILED)) {
            refusals.get(reason).increment();
        }
        if (call.waitNanos() > 0 && call.waitCause() != WaitCause.NONE) {
            waits.get(call.waitCause().label()).increment();
        }
        if (call.degradedTo() != null) {
            degraded.increment();
        }
        if (call.attempts().size() > 1) {
            retries.increment(call.attempts().size() - 1);
        }
        // A call that was refused on arrival never queued; its zero would flatter the wait just when it is worst.
        if (call.waitNanos() > 0 || !call.attempts().isEmpty()) {
            wait.record(call.waitNanos(), NANOSECONDS);
        }
        if (call.ending() == CallRecord.Ending.SERVED) {
            duration.record(call.durationNanos(), NANOSECONDS);
        }
        if (call.firstTokenNanos() >= 0) {
            firstToken.record(call.firstTokenNanos(), NANOSECONDS);
        }
    }

    public long served() {
        return (long) calls.get(Labels.of(CallRecord.Ending.SERVED)).count();
    }

    public long shed() {
        return SHED.stream()
                .mapToLong(reason -> (long) refusals.get(reason.label()).count())
                .sum();
    }

    /** The calls that {@link #waitedMillis} is the sum over. */
    public long waitedCalls() {
        return wait.count();
    }

    public long waitedMillis() {
        return (long) wait.totalTime(MILLISECONDS);
    }
}
