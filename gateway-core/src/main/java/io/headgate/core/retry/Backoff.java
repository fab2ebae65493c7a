package io.headgate.core.retry;

import io.headgate.core.budget.Seconds;
import java.util.random.RandomGenerator;

/** Exponential backoff with full jitter. */
public final class Backoff {
    private static final double FIRST_SECONDS = 0.5;
    private static final double MAX_SECONDS = 8;

    private Backoff() {}

    /** The delay after a call's {@code failures}th failure. */
    public static long delayNanos(int failures, RandomGenerator random) {
        return Seconds.toNanos(random.nextDouble() * Math.min(MAX_SECONDS, Math.scalb(FIRST_SECONDS, failures - 1)));
    }
}
