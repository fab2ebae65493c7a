package io.headgate.core.budget;

/**
 * A provider's {@code remaining}, placed in time.
 *
 * @param total the ledger's total when the provider is taken to have read its counter
 * @param variance of {@code remaining}, from rounding and from calls that overtake each other
 */
record Sample(long nanos, Tally total, double remaining, double variance) {
    static Sample exact(long nanos, Tally total, double remaining) {
        return new Sample(nanos, total, remaining, 0);
    }
}
