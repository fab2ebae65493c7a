package io.headgate.core.fleet;

import io.headgate.core.budget.Seconds;

/**
 * Keeps one class on one replica to its share of one budget between rounds. Credit comes in at that share of the
 * refill, and faster while the budget has more to spare, so what other replicas leave unused is soon taken up here. A
 * call larger than the credit goes into debt. The scheduler's lock owns it.
 */
public final class Pacer {
    /** What is spare is handed out over this long, which must be well above the age of what the peers reported. */
    private static final double SPARE_SECONDS = 1;

    /** The part of it that may go at once. The rest covers the credit that comes in before the peers' bursts show. */
    private static final double BURST = 0.7;

    /** Higher classes may take all of the refill now, but their demand changes. */
    private static final double LEAST_REFILL = 0.1;

    /** Calls of the first class go this far into debt, in seconds of refill, since few replicas do so at once. */
    private static final double OVERDRAFT_SECONDS = 1;

    private static final double MAX_WAIT_SECONDS = 0.2;

    private final boolean firstClass;
    private double credit = Double.NaN;
    private long creditNanos;

    public Pacer(boolean firstClass) {
        this.firstClass = firstClass;
    }

    /**
     * When to ask again, or {@code now} if the call may go.
     *
     * @param refill the budget's, a second
     * @param higher what higher classes take of it
     * @param spare what the budget holds above this class's floor
     */
    public long readyAt(double charge, double share, double refill, double higher, double spare, long now) {
        double left = Math.max(refill - higher, LEAST_REFILL * refill);
        double perSecond = share * Math.max(left + spare / SPARE_SECONDS, LEAST_REFILL * left);
        // With half paid before and half after, many replicas neither rush together nor sit on credit.
        double needed = firstClass ? -OVERDRAFT_SECONDS * refill : charge * 0.5;
        double burst = share * (BURST * Math.max(0, spare) + MAX_WAIT_SECONDS * left);
        credit = Double.isNaN(credit)
                ? burst
                : Math.min(Math.max(burst, needed), credit + perSecond * Seconds.of(now - creditNanos));
        creditNanos = now;
        double missing = needed - credit;
        return missing <= 1e-6 ? now : now + Seconds.toNanos(Math.min(MAX_WAIT_SECONDS, missing / perSecond));
    }

    public void take(double charge) {
        credit -= charge;
    }
}
