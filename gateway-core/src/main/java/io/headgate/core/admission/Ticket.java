package io.headgate.core.admission;

import io.headgate.core.budget.Debit;

/** What one attempt holds: a channel slot and its debits. Opaque outside the scheduler. */
public final class Ticket {
    final Admission admission;
    final Target target;
    final long grantedNanos;

    /** The call's rank at the grant; a reload may change it. */
    final int rank;

    /** Its place among the calls that were sent to the channel. */
    final long number;

    final boolean probe;

    /** The other calls that were running on the channel when this one was granted. */
    final int alongside;

    /** The most calls that the provider had been seen to run at once before this one. */
    final int provenBefore;

    /** One for each of the target's pools, in their order. */
    final Debit[] debits;

    boolean finished;

    /** Made after the circuit has numbered the call, and before the call takes its slot. */
    Ticket(Admission admission, Target target, long grantedNanos, long number, Debit[] debits) {
        ProviderChannel channel = target.channel();
        this.admission = admission;
        this.rank = admission.rank;
        this.target = target;
        this.grantedNanos = grantedNanos;
        this.number = number;
        this.probe = channel.circuit.isProbing();
        this.alongside = channel.slots.fleetInFlight();
        this.provenBefore = channel.slots.learned.proven.calls();
        this.debits = debits;
    }
}
