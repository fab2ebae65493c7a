package io.headgate.core.admission;

import io.headgate.core.budget.Pool;
import org.jspecify.annotations.Nullable;

/** A {@link Pool} as the calls that compete for it see it. The scheduler's lock owns it. */
final class SharedPool {
    final Pool pool;
    final Claim claim = new Claim();
    final SlowStart slowStart = new SlowStart();

    /** The end of the last pause that a slow start follows. */
    long slowStartFromNanos;

    @Nullable
    FleetPool fleet;

    SharedPool(Pool pool) {
        this.pool = pool;
    }
}
