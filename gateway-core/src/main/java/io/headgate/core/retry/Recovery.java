package io.headgate.core.retry;

import io.headgate.core.budget.Ramp;
import io.headgate.core.budget.Seconds;

/**
 * Lets traffic back onto a channel after an outage: on a doubling ramp, and at no more than a few times its usual pace,
 * since the calls that waited and the callers that were turned away all come at once. The scheduler's lock owns it.
 */
final class Recovery {
    private static final int FIRST_CALLS = 4;
    private static final double DOUBLING_SECONDS = 0.25;

    /** The pace starts at this many times the usual one, and no lower than the next. */
    private static final double PACE = 2;

    private static final double LEAST_CALLS_PER_SECOND = 30;

    /** By then the pace has doubled, and it ends. */
    private static final double PACED_SECONDS = 8;

    private static final int MEMORY_CALLS = 32;

    private final Ramp ramp = new Ramp();
    private long pacedUntilNanos = Long.MIN_VALUE;
    private long nextNanos;
    private long sentNanos;
    private int calls;
    private double usualGapSeconds = 1;

    void start(long now) {
        ramp.start(FIRST_CALLS, DOUBLING_SECONDS);
        pacedUntilNanos = now + Seconds.toNanos(PACED_SECONDS);
    }

    boolean isPaced(long now) {
        return now < pacedUntilNanos;
    }

    long readyAt(long now) {
        return Math.max(ramp.readyAt(now), Math.min(nextNanos, pacedUntilNanos));
    }

    void sent(long now) {
        ramp.sent(now);
        if (isPaced(now)) {
            double growth = 2 - Seconds.of(pacedUntilNanos - now) / PACED_SECONDS;
            long gap = Seconds.toNanos(Math.min(usualGapSeconds / PACE, 1 / LEAST_CALLS_PER_SECOND) / growth);
            // Calls that come together at the usual pace do not wait for each other.
            nextNanos = Math.max(nextNanos, now - FIRST_CALLS * gap) + gap;
        } else {
            usualGapSeconds += calls == 0 ? 0 : (Math.min(1, Seconds.of(now - sentNanos)) - usualGapSeconds) / calls;
            calls = Math.min(MEMORY_CALLS, calls + 1);
        }
        sentNanos = now;
    }

    void accepted(long now) {
        ramp.accepted(now);
    }
}
