package io.headgate.core.admission;

import io.headgate.core.budget.Pool;
import org.jspecify.annotations.Nullable;

/** A {@link Pool} as the calls that compete for it see it. The scheduler's lock owns it. */
final class SharedPool {
    private static final int OUTAGE_FAILURES = 3;
    private static final int MOST_OUTAGE_FAILURES = 32;

    final Pool pool;
    final Claim claim = new Claim();
    final SlowStart slowStart = new SlowStart();

    /** The end of the last pause that a slow start follows. */
    long slowStartFromNanos;

    @Nullable
    FleetPool fleet;

    private int failuresInARow;

    SharedPool(Pool pool) {
        this.pool = pool;
    }

    void succeeded() {
        failuresInARow = 0;
    }

    /**
     * Counts a failure of the model's own. One call's attempts are no outage, since its request may be at fault. Failures
     * come back sooner than answers, so the more calls are running, the more it takes.
     */
    boolean isDownAfter(int attempt) {
        failuresInARow = Math.min(failuresInARow + 1, MOST_OUTAGE_FAILURES);
        int othersRunning = pool.inFlight() - 1;
        return failuresInARow > attempt
                && failuresInARow >= Math.min(OUTAGE_FAILURES + othersRunning, MOST_OUTAGE_FAILURES);
    }
}
