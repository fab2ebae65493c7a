package io.headgate.core.admission;

import io.headgate.core.budget.Debit;

/** What one attempt holds: a channel slot and its debits. Opaque outside the scheduler. */
public final class Ticket {
    final Admission admission;
    final Target target;
    final long grantedNanos;
    final boolean probe;

    /** The other calls that were running on the channel when this one was granted. */
    final int alongside;

    /** One for each of the target's pools, in their order. */
    final Debit[] debits;

    boolean finished;

    Ticket(Admission admission, Target target, long grantedNanos, boolean probe, int alongside, Debit[] debits) {
        this.admission = admission;
        this.target = target;
        this.grantedNanos = grantedNanos;
        this.probe = probe;
        this.alongside = alongside;
        this.debits = debits;
    }
}
