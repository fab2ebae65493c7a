package io.headgate.sim.provider;

import java.util.ArrayDeque;
import java.util.Iterator;

final class SlidingWindow extends Allowance {
    private static final int EARLIER_CHARGES = 600;

    private record Charge(long expiry, double amount) {}

    private final ArrayDeque<Charge> charges = new ArrayDeque<>();

    /** What is missing at the start was spent evenly over the period before it. */
    SlidingWindow(Quota quota, double startingLevel) {
        super(quota, startingLevel);
        for (int i = 1; i <= EARLIER_CHARGES && left < limit; i++) {
            charges.add(new Charge(periodNanos / EARLIER_CHARGES * i, (limit - left) / EARLIER_CHARGES));
        }
    }

    @Override
    void refill(long time) {
        while (!charges.isEmpty() && charges.getFirst().expiry() <= time) {
            left += charges.removeFirst().amount();
        }
    }

    @Override
    long nanosUntilRefilledTo(double amount) {
        double level = left;
        long time = now;
        for (Iterator<Charge> oldest = charges.iterator(); level < amount && oldest.hasNext(); ) {
            Charge charge = oldest.next();
            level += charge.amount();
            time = charge.expiry();
        }
        return time - now;
    }

    @Override
    long resetNanos() {
        return quota.refill() == Quota.Refill.SLIDING_LOG && !charges.isEmpty()
                ? charges.getFirst().expiry() - now
                : super.resetNanos();
    }

    /** A window counts what was asked for and knows no refunds. */
    @Override
    void take(double amount) {
        if (amount > 0) {
            left -= amount;
            charges.add(new Charge(now + periodNanos, amount));
        }
    }
}
