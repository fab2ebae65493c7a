package io.headgate.core.admission;

/** What one attempt holds: a channel slot and its debits. Opaque outside the scheduler. */
public final class Ticket {
    Ticket() {}
}
