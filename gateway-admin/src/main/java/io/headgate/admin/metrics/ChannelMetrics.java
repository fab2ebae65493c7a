package io.headgate.admin.metrics;

import io.headgate.admin.traffic.Labels;
import io.headgate.core.call.AttemptRecord;
import java.util.Set;

/** What has happened to the attempts on one channel. Its own monitor guards it. */
@SuppressWarnings("LongDoubleConversion") // Prometheus holds every value as a double.
public final class ChannelMetrics {
    private static final int TOO_MANY_REQUESTS = 429;

    private final Histogram duration = new Histogram();
    private final Counts failures = new Counts(Set.of());
    private long succeeded;
    private long throttled;

    synchronized void add(AttemptRecord attempt) {
        if (attempt.failure() == null) {
            succeeded++;
        } else {
            failures.add(Labels.of(attempt.failure()));
        }
        throttled += attempt.status() == TOO_MANY_REQUESTS ? 1 : 0;
        duration.add(attempt.durationNanos());
    }

    public synchronized long attempts() {
        return duration.count();
    }

    public synchronized long throttled() {
        return throttled;
    }

    synchronized void writeTo(Snapshot out, String channel) {
        writeAttempts(out, channel, "ok", succeeded);
        failures.forEach((result, count) -> writeAttempts(out, channel, result, count));
        out.counter("headgate_provider_429", "Provider calls answered with status 429.", throttled, "channel", channel);
        out.histogram(
                "headgate_provider_duration_seconds", "Time that provider calls took.", duration, "channel", channel);
    }

    private static void writeAttempts(Snapshot out, String channel, String result, long count) {
        out.counter(
                "headgate_provider_attempts",
                "Provider calls that have ended.",
                count,
                "channel",
                channel,
                "result",
                result);
    }
}
