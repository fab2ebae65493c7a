package io.headgate.core.budget;

/**
 * The calls allowed so far double on a timer, and each accepted call allows two more, so that a refusal comes back
 * before much has been sent after it. Allowance that is not used does not pile up. It holds nothing back until it is
 * started. The scheduler's lock owns it.
 */
public final class Ramp {
    /** After this many doublings, or this long, the ramp holds nothing back. */
    private static final int MAX_DOUBLINGS = 11;

    private static final long LIFETIME_NANOS = Seconds.toNanos(8);

    /** How far the timer may run ahead of the calls. */
    private static final double SPARE_DOUBLINGS = 0.5;

    private int firstCalls;
    private long doublingNanos;
    private long timerStartNanos;
    private long endNanos = Long.MIN_VALUE;
    private int sent;
    private int accepted;

    /** The timer starts with the next call. */
    public void start(int calls, double doublingSeconds) {
        firstCalls = calls;
        doublingNanos = Seconds.toNanos(doublingSeconds);
        endNanos = Long.MAX_VALUE;
        sent = 0;
        accepted = 0;
    }

    public void quicken(double doublingSeconds, long now) {
        doublingNanos = Seconds.toNanos(doublingSeconds);
        holdTimerBack(now);
    }

    public void end() {
        endNanos = Long.MIN_VALUE;
    }

    public void endBy(long nanos) {
        endNanos = Math.min(endNanos, nanos);
    }

    public long readyAt(long now) {
        if (now >= endNanos || unearned() < firstCalls) {
            return now;
        }
        return Math.max(now, Math.min(endNanos, timerStartNanos + (long) (doublings() * doublingNanos)));
    }

    /** How many doublings the next call needs. */
    public double doublings() {
        double calls = Math.max(firstCalls, unearned() + 1);
        return Math.min(MAX_DOUBLINGS, StrictMath.log(calls / firstCalls) / StrictMath.log(2));
    }

    public void sent(long now) {
        if (now >= endNanos) {
            return;
        }
        if (sent++ == 0) {
            timerStartNanos = now;
            endBy(now + LIFETIME_NANOS);
        }
        holdTimerBack(now);
    }

    public void accepted(long now) {
        if (now < endNanos) {
            accepted++;
        }
    }

    private void holdTimerBack(long now) {
        timerStartNanos = Math.max(timerStartNanos, now - (long) ((doublings() + SPARE_DOUBLINGS) * doublingNanos));
    }

    private int unearned() {
        return sent - 2 * accepted;
    }
}
