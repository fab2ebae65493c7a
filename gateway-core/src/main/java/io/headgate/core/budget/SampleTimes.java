package io.headgate.core.budget;

/** How fresh a budget's last sample is, and what follows from that. The scheduler's lock owns it. */
final class SampleTimes {
    /** While a budget is over half full, a sample this soon after the last is not worth its cost. */
    private static final long MIN_GAP_NANOS = Seconds.toNanos(0.005);

    /** The same while it is all but full. */
    private static final long FULL_GAP_NANOS = Seconds.toNanos(0.25);

    private static final double FULL_SHARE = 0.99;

    /** After this long with no sample and none to come, doubt stops holding calls back. */
    private static final long QUIET_NANOS = Seconds.toNanos(0.5);

    /** After this long with no sample of our own, a peer knows the charge rule better. */
    private static final long CURRENT_NANOS = Seconds.toNanos(30);

    /** After this long with no sample, the limit may have changed. */
    static final long STALE_NANOS = Seconds.toNanos(600);

    private final Ledger ledger;
    private long sampledNanos = -MIN_GAP_NANOS;

    /** When the call that brought the newest sample was sent. */
    private long newestSentNanos;

    SampleTimes(Ledger ledger) {
        this.ledger = ledger;
    }

    void heardAt(long nanos) {
        sampledNanos = nanos;
    }

    void sampled(Debit debit, long now) {
        sampledNanos = now;
        newestSentNanos = Math.max(newestSentNanos, debit.sentNanos);
    }

    long lastNanos() {
        return sampledNanos;
    }

    long newestSentNanos() {
        return newestSentNanos;
    }

    boolean isWorthSampling(double remaining, double capacity, long now) {
        long gapNanos = remaining > FULL_SHARE * capacity ? FULL_GAP_NANOS : MIN_GAP_NANOS;
        return now - sampledNanos >= gapNanos || remaining <= capacity / 2;
    }

    boolean isQuiet(long now) {
        return ledger.sentNanos() <= newestSentNanos && now - sampledNanos > QUIET_NANOS;
    }

    boolean isCurrent(long now) {
        return now - sampledNanos < CURRENT_NANOS;
    }

    boolean isStale(long now) {
        return now - sampledNanos > STALE_NANOS;
    }

    /** When the last sample, and any that is on its way, will be stale. */
    long allStaleNanos() {
        return Math.max(sampledNanos, ledger.sentNanos()) + STALE_NANOS;
    }
}
