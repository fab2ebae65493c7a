package io.headgate.core.budget;

import io.headgate.core.provider.Reading;

/** When a provider reads the counter that it puts in a reply's headers. None of them says. */
enum Sampling {
    ON_ARRIVAL,
    ON_REPLY_UNLESS_STREAMED,
    ON_REPLY;

    Sample place(Reading reading, Debit debit, Ledger ledger, long now) {
        // Remaining is rounded down.
        double remaining = reading.remaining() + 0.5;
        boolean onArrival = this == ON_ARRIVAL || (this == ON_REPLY_UNLESS_STREAMED && debit.streamed);
        return onArrival
                ? new Sample(debit.sentNanos, debit.totalAtSend, remaining, reading.rounding(), debit.burst.calls() - 1)
                : new Sample(now, ledger.total(), remaining, reading.rounding(), ledger.inTransit(now));
    }
}
