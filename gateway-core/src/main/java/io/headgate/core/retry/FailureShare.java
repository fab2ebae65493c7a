package io.headgate.core.retry;

import io.headgate.core.budget.Seconds;

/** How many of the recent calls to one place have failed. The scheduler's lock owns it. */
public final class FailureShare {
    private static final double MEMORY_CALLS = 20;
    /** A place that fails more than this share of its calls is used last. Two failures close together reach it. */
    private static final double FLAKY_SHARE = 0.07;
    /** A flaky place still gets a call this often, or its recovery would go unseen. */
    private static final long TRIAL_NANOS = Seconds.toNanos(1);

    private double share;

    public void succeeded() {
        share -= share / MEMORY_CALLS;
    }

    public void failed() {
        share += (1 - share) / MEMORY_CALLS;
    }

    public void clear() {
        share = 0;
    }

    public boolean isFlaky(long sinceLastCallNanos) {
        return share > FLAKY_SHARE && sinceLastCallNanos < TRIAL_NANOS;
    }
}
