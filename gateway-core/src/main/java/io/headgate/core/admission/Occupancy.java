package io.headgate.core.admission;

import io.headgate.core.budget.Seconds;

/** The running calls of some classes on one channel, and how long such calls take. The scheduler's lock owns it. */
final class Occupancy {
    private static final double KEPT = 1 - 1.0 / 32;

    private int inFlight;
    private long countedNanos;
    private double busySeconds;
    private double endedSeconds;
    private double completions;

    int inFlight() {
        return inFlight;
    }

    void add(int calls, long now) {
        busySeconds += inFlight * Seconds.of(now - countedNanos);
        countedNanos = now;
        inFlight += calls;
    }

    void completed(double tookSeconds) {
        busySeconds *= KEPT;
        endedSeconds = (endedSeconds + tookSeconds) * KEPT;
        completions = (completions + 1) * KEPT;
    }

    /** The mean of those that ended well, which errs short; 0 before any has. */
    double endedCallSeconds() {
        return endedSeconds / Math.max(0.5, completions);
    }

    boolean hasCompleted() {
        return completions > 0;
    }

    /**
     * The first calls to end are the quick ones, so while more are running, Little's law says better how long they
     * take.
     */
    double callSeconds() {
        return Math.max(busySeconds, endedSeconds) / Math.max(0.5, completions);
    }
}
