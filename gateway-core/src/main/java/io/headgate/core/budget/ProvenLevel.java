package io.headgate.core.budget;

/**
 * The least that a provider's bucket can hold, while nothing has shown its level. It starts empty. Calls that draw it
 * down are partly forgiven, and more so the more has been, so the pace starts just above the refill and its excess
 * doubles every second and a half of use. The scheduler's lock owns it.
 */
final class ProvenLevel {
    /** The pace exceeds the refill by what has been forgiven, spread over this long. */
    private static final double GROWTH_SECONDS = 2;

    private static final double FIRST_CREDIT_SECONDS = 0.2;

    /** No call waits for more than this much refill, so a limit of a few calls a minute is not waited out. */
    private static final double MAX_NEED_SECONDS = 2;

    private final Bucket bucket;
    private boolean used;
    private double creditSeconds = FIRST_CREDIT_SECONDS;

    ProvenLevel(double capacity, double perSecond, long now) {
        bucket = new Bucket(capacity, perSecond, now);
    }

    /** Others may have used the limit right up to the first call, so the time before it proves nothing. */
    private void begin(long now) {
        if (!used) {
            used = true;
            bucket.set(0, now);
        }
    }

    long readyAt(double amount, long now) {
        begin(now);
        return bucket.readyAt(Math.min(amount, MAX_NEED_SECONDS * bucket.perSecond()), now);
    }

    void take(double amount, long now) {
        begin(now);
        double left = bucket.level(now) - amount;
        if (amount > 0 && left < MAX_NEED_SECONDS * bucket.perSecond()) {
            double forgiven = Math.max(-left, amount * creditSeconds / (creditSeconds + GROWTH_SECONDS));
            creditSeconds += forgiven / bucket.perSecond();
            left += forgiven;
        }
        bucket.set(left, now);
    }

    /** Whether a whole bucket has been forgiven, so that nothing is left in doubt. */
    boolean isComplete() {
        return creditSeconds * bucket.perSecond() >= bucket.capacity();
    }
}
