package io.headgate.core.budget;

/**
 * Slow start. The calls allowed so far double on a timer, and each accepted call allows two more, so that a refusal
 * comes back before much has been sent after it. The scheduler's lock owns it.
 */
public final class Ramp {
    /** After this many doublings the ramp holds nothing back. */
    private static final int DOUBLINGS = 11;

    private final int firstCalls;
    private long doublingNanos;
    private long startNanos;
    private int sent;
    private int accepted;
    private boolean active;

    public Ramp(int firstCalls) {
        this.firstCalls = firstCalls;
    }

    /** The timer starts with the next call. */
    public void restart(double doublingSeconds) {
        doublingNanos = Seconds.toNanos(doublingSeconds);
        sent = 0;
        accepted = 0;
        active = true;
    }

    public void quicken(double doublingSeconds) {
        doublingNanos = Seconds.toNanos(doublingSeconds);
    }

    public void end() {
        active = false;
    }

    public long readyAt(long now) {
        int unearned = sent - 2 * accepted;
        if (!active || unearned < firstCalls) {
            return now;
        }
        double doublings = Math.min(DOUBLINGS, StrictMath.log((unearned + 1.0) / firstCalls) / StrictMath.log(2));
        return Math.max(now, startNanos + (long) (doublings * doublingNanos));
    }

    public void sent(long now) {
        if (active) {
            startNanos = sent++ == 0 ? now : startNanos;
            active = now - startNanos < DOUBLINGS * doublingNanos;
        }
    }

    public void accepted() {
        if (active) {
            accepted++;
        }
    }
}
