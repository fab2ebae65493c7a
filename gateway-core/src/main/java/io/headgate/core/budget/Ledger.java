package io.headgate.core.budget;

import org.jspecify.annotations.Nullable;

/**
 * Everything sent to one pool, as a running total. Each open attempt remembers the total at its own send, so what was
 * sent since is one subtraction, however many calls that was. The scheduler's lock owns it.
 */
final class Ledger {
    /** Calls sent this close together may reach the provider in any order. */
    private static final long BURST_NANOS = Seconds.toNanos(0.025);

    /** Calls that were sent at about the same time. */
    static final class Burst {
        private final long startNanos;
        private int calls;

        private Burst(long startNanos) {
            this.startNanos = startNanos;
        }

        int calls() {
            return calls;
        }
    }

    private Tally total = Tally.ZERO;
    private Burst burst = new Burst(-BURST_NANOS);
    private @Nullable Debit newest;
    private int open;
    private double outputToCome;

    Tally total() {
        return total;
    }

    int open() {
        return open;
    }

    /** The tokens that running calls are expected to generate. */
    double outputToCome() {
        return outputToCome;
    }

    /** How many calls were sent so lately that the provider may not have seen them. */
    int inTransit(long now) {
        return now - burst.startNanos < BURST_NANOS ? burst.calls : 0;
    }

    Debit send(Estimate estimate, boolean streamed, long now) {
        if (inTransit(now) == 0) {
            burst = new Burst(now);
        }
        burst.calls++;
        total = total.plus(estimate.atSend());
        outputToCome += estimate.output();
        open++;
        Debit debit = new Debit(estimate, streamed, burst, total, now);
        debit.older = newest;
        if (newest != null) {
            newest.newer = debit;
        }
        newest = debit;
        return debit;
    }

    /** Strikes out a call that the provider did not charge, also from the totals that later calls remember. */
    void retract(Debit debit, Tally refund) {
        debit.retracted = true;
        total = total.plus(refund);
        for (Debit later = debit; later != null; later = later.newer) {
            later.totalAtSend = later.totalAtSend.plus(refund);
        }
    }

    void close(Debit debit, Tally settlement) {
        total = total.plus(settlement);
        outputToCome = --open == 0 ? 0 : outputToCome - debit.estimate.output();
        if (debit.older != null) {
            debit.older.newer = debit.newer;
        }
        if (debit.newer != null) {
            debit.newer.older = debit.older;
        } else {
            newest = debit.older;
        }
        debit.older = null;
        debit.newer = null;
    }
}
