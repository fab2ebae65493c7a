package io.headgate.core.budget;

import io.headgate.core.provider.Reading;

/**
 * Notices a {@code remaining} that does not move. An idle budget repeats itself too, so it counts as frozen only once
 * clearly more was charged than could have been refilled. The scheduler's lock owns it.
 */
final class FrozenCounter {
    private static final int MIN_REPEATS = 4;

    private long limit = Reading.UNKNOWN;
    private long remaining = Reading.UNKNOWN;
    private int repeats;
    private long sinceNanos;
    private Tally sinceTotal = Tally.ZERO;
    private boolean frozen;

    boolean isFrozen() {
        return frozen;
    }

    void observe(Reading reading, Debit debit, Ledger ledger, Budget budget, long now) {
        // What was charged under another limit cannot be set against this one's refill.
        if (reading.remaining() != remaining || reading.limit() != limit) {
            limit = reading.limit();
            remaining = reading.remaining();
            frozen = false;
            restart(debit, ledger);
        } else if (!frozen && ++repeats >= MIN_REPEATS) {
            double charged = budget.charge(debit.totalAtSend) - budget.charge(sinceTotal);
            double refilled = budget.perSecond() * Seconds.of(now - sinceNanos);
            frozen = charged > 2 * refilled + 4.0 * reading.rounding() + 2;
            if (charged > 0 && charged < refilled) {
                restart(debit, ledger);
            }
        }
    }

    /** The counter may have been read as the reply left, so only calls that are sent from now on must move it. */
    private void restart(Debit debit, Ledger ledger) {
        repeats = 0;
        sinceNanos = debit.sentNanos;
        sinceTotal = ledger.total();
    }
}
