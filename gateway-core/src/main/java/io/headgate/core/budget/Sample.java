package io.headgate.core.budget;

/**
 * A provider's {@code remaining}, placed in time.
 *
 * @param total the ledger's total when the provider is taken to have read its counter
 * @param rounding how far {@code remaining} may be off, either way
 * @param unordered how many calls the provider may have counted, or not, against the order of sending
 */
record Sample(long nanos, Tally total, double remaining, long rounding, int unordered) {}
