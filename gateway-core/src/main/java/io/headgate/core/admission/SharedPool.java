package io.headgate.core.admission;

import io.headgate.core.budget.Pool;
import io.headgate.core.fleet.Report;
import io.headgate.core.retry.ModelHealth;
import org.jspecify.annotations.Nullable;

/** A {@link Pool} as the calls that compete for it see it. The scheduler's lock owns it. */
final class SharedPool {
    final Pool pool;
    final Claim claim = new Claim();
    final SlowStart slowStart = new SlowStart();

    /** The end of the last pause that a slow start follows. */
    long slowStartFromNanos;

    /** Kept here, since a new pool can be refused before a round has given it a {@link #fleet}. */
    Report.Throttles throttles = Report.Throttles.NONE;

    @Nullable
    FleetPool fleet;

    /** Null until the model first fails, so that a healthy one costs a call nothing. */
    private @Nullable ModelHealth health;

    SharedPool(Pool pool) {
        this.pool = pool;
    }

    ModelHealth health() {
        if (health == null) {
            health = new ModelHealth();
        }
        return health;
    }

    void succeeded() {
        if (health != null) {
            health.succeeded();
        }
    }

    boolean isFlaky(long now) {
        return health != null && health.isFlaky(now - pool.usedNanos());
    }
}
