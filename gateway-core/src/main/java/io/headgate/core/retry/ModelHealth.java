package io.headgate.core.retry;

/** The failures of one model that say nothing of its channel's other models. The scheduler's lock owns it. */
public final class ModelHealth {
    private final FailureShare failing = new FailureShare();
    private int failuresInARow;

    public void succeeded() {
        failing.succeeded();
        failuresInARow = 0;
    }

    /** Calls that the account cannot pay for should try elsewhere first, but smaller ones must not be held up. */
    public void couldNotAfford() {
        failing.failed();
    }

    /**
     * Returns whether there is an outage. One call's attempts are none, since its request may be at fault. Failures come
     * back sooner than answers, so the more calls are running, the more it takes.
     */
    public boolean failed(int attempt, int othersRunning) {
        failing.failed();
        failuresInARow = Math.min(failuresInARow + 1, FailureRun.SCATTERED_OUTAGE);
        return failuresInARow > attempt
                && failuresInARow >= Math.min(FailureRun.OUTAGE + othersRunning, FailureRun.SCATTERED_OUTAGE);
    }

    public boolean isFlaky(long sinceLastCallNanos) {
        return failing.isFlaky(sinceLastCallNanos);
    }
}
