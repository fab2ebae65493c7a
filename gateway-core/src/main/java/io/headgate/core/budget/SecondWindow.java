package io.headgate.core.budget;

import io.headgate.core.provider.Meter;
import org.jspecify.annotations.Nullable;

/**
 * A provider's fixed window of one second, and what has been sent in it. Only a 429 shows where it turns: by a
 * fine Retry-After, or else by how far back the window must reach to have been full.
 * The scheduler's lock owns it.
 */
final class SecondWindow {
    private static final long LENGTH_NANOS = Seconds.toNanos(1);

    /** Calls do not take equally long to arrive, so none is sent this close to a turn. */
    private static final long JITTER_NANOS = Seconds.toNanos(0.02);

    /** A slower refusal was held up, and says little about where the window turns. */
    private static final long MAX_ROUND_TRIP_NANOS = Seconds.toNanos(0.15);

    /** Lower classes fill only the end of a window, so a higher call that finds it full is still on time. */
    private static final long FILL_NANOS = Seconds.toNanos(0.4);

    private static final long MIN_FILL_NANOS = Seconds.toNanos(0.1);

    /** However well refusals agree, each was placed only as exactly as its call was delivered. */
    private static final long MIN_BLIND_NANOS = Seconds.toNanos(0.05);

    private static final long MAX_BLIND_NANOS = LENGTH_NANOS - MIN_FILL_NANOS;

    /** The share by which our count of a window may differ from the provider's. */
    private static final double COUNT_ERROR = 0.03;

    /** A call that is sent in the last {@code blindNanos} before this may be counted in either window. */
    private long endNanos;

    private final long blindNanos;
    private double used;

    /** A window that refused a call, and so is full. It ends between these two times. */
    private SecondWindow(long earliestNanos, long latestNanos) {
        endNanos = latestNanos;
        blindNanos = latestNanos - earliestNanos;
        used = Double.POSITIVE_INFINITY;
    }

    /** The window that would explain a refusal, or null if none would. */
    static @Nullable SecondWindow refusing(
            Debit refused, long retryAfterNanos, Ledger ledger, Budget slice, double size, long now) {
        if (canEndIn(retryAfterNanos)) {
            long end = now + retryAfterNanos;
            return new SecondWindow(end - Math.min(now - refused.sentNanos, MAX_ROUND_TRIP_NANOS) - JITTER_NANOS, end);
        }
        if (slice.meter() == Meter.REQUESTS || !refused.estimate.usesTokens()) {
            return null;
        }
        // It began early enough to have no room for the call, and late enough to have had room for those before.
        double room = size * (1 - COUNT_ERROR) - slice.charge(refused.estimate.atSend());
        long latest = ledger.lastSince(refused.totalAtSend, refused.sentNanos, slice, Math.max(0, room)) + LENGTH_NANOS;
        long earliest = Math.max(
                refused.sentNanos,
                ledger.lastSince(refused.totalAtSend, refused.sentNanos, slice, size * (1 + COUNT_ERROR))
                        + LENGTH_NANOS);
        return latest + JITTER_NANOS < earliest
                ? null
                : new SecondWindow(earliest - JITTER_NANOS, latest + JITTER_NANOS);
    }

    /** Whether a hint can be the time to the end of such a window. */
    static boolean canEndIn(long retryAfterNanos) {
        return retryAfterNanos > 0 && retryAfterNanos < LENGTH_NANOS;
    }

    /**
     * This window, placed as closely as an earlier one allows. Null if they turn at different points of a second, or
     * agree so loosely that no time is left to send in.
     */
    @Nullable
    SecondWindow inStepWith(SecondWindow earlier) {
        long apart = (endNanos - blindNanos / 2) - (earlier.endNanos - earlier.blindNanos / 2);
        long theirEnd = earlier.endNanos + Math.round((double) apart / LENGTH_NANOS) * LENGTH_NANOS;
        long earliest = Math.max(endNanos - blindNanos, theirEnd - earlier.blindNanos);
        long latest = Math.min(endNanos, theirEnd);
        long pad = Math.max(0, MIN_BLIND_NANOS - (latest - earliest)) / 2;
        return latest < earliest || latest - earliest > MAX_BLIND_NANOS
                ? null
                : new SecondWindow(earliest - pad, latest + pad);
    }

    /** An empty window takes any call; one that needs most of a window cannot wait for the end. */
    long readyAt(double charge, double size, boolean yields, long now) {
        turn(now);
        long closesNanos = endNanos - blindNanos;
        if (now >= closesNanos || (used > 0 && used + charge > size)) {
            return endNanos;
        }
        return yields && (used > 0 || charge <= size / 2)
                ? Math.max(now, closesNanos - Math.max(MIN_FILL_NANOS, FILL_NANOS - blindNanos))
                : now;
    }

    void take(double charge, long now) {
        turn(now);
        used += Math.max(0, charge);
    }

    private void turn(long now) {
        if (now >= endNanos) {
            endNanos += ((now - endNanos) / LENGTH_NANOS + 1) * LENGTH_NANOS;
            used = 0;
        }
    }
}
