package io.headgate.core.budget;

import io.headgate.core.provider.Reading;

/** When a provider reads the counter that it puts in a reply's headers. None of them says. */
enum Sampling {
    ON_ARRIVAL,
    ON_REPLY_UNLESS_STREAMED,
    ON_REPLY;

    Sample place(Reading reading, Debit debit, Ledger ledger, long now) {
        // Remaining is rounded down to a whole number, at the least.
        double remaining = reading.remaining() + 0.5;
        double halfStep = reading.rounding() + 0.35;
        double rounding = halfStep * halfStep / 3;
        // A refusal is answered on arrival.
        if (this == ON_ARRIVAL || (this == ON_REPLY_UNLESS_STREAMED && debit.streamed) || debit.retracted) {
            return new Sample(
                    debit.sentNanos,
                    debit.totalAtSend,
                    remaining,
                    rounding + debit.crowd.varianceFor(debit.estimate, reading.meter()));
        }
        // A whole reply comes after the provider has settled the call, and before we do.
        Tally total = debit.streamed ? ledger.total() : ledger.total().plus(debit.estimate.likelySettlement());
        return new Sample(now, total, remaining, rounding + ledger.crowd().varianceAt(now, reading.meter()));
    }
}
