package io.headgate.core.retry;

/**
 * Tells an outage from a channel that fails some of its calls. Failures come back sooner than answers, and calls from
 * before an outage go on ending well, so a run is counted in the order that calls were sent and not as they end. The
 * scheduler's lock owns it.
 */
final class FailureRun {
    static final int OUTAGE = 3;

    /** Each other recent failure makes a run likelier by chance, and adds one to that, up to this. */
    private static final int FLAKY_OUTAGE = 9;

    /** This many with no success are an outage even if hung or refused calls keep them apart. */
    static final int SCATTERED_OUTAGE = 32;

    /** Bit n is set if the call that was sent n before {@link #newestFailed} failed. */
    private long failures;

    private long newestFailed;
    private long newestSucceeded;
    private int sinceSuccess;

    /** Returns whether there is an outage. One call's attempts are none, since its request may be at fault. */
    boolean failed(long number, int attempt) {
        if (number > newestFailed) {
            failures = number - newestFailed < Long.SIZE ? failures << (number - newestFailed) : 0;
            newestFailed = number;
        }
        if (newestFailed - number < Long.SIZE) {
            failures |= 1L << (newestFailed - number);
        }
        return ++sinceSuccess >= SCATTERED_OUTAGE || (missing() <= 0 && length() > attempt);
    }

    void succeeded(long number) {
        newestSucceeded = Math.max(newestSucceeded, number);
        sinceSuccess = 0;
    }

    /** Whether the calls sent after a run, up to {@code lastSent}, would make it an outage by failing too. */
    boolean mayBeDecidedBy(long lastSent) {
        return length() > 1 && lastSent - newestFailed >= Math.max(1, missing());
    }

    void clear() {
        failures = 0;
        sinceSuccess = 0;
    }

    private int length() {
        return newestSucceeded > newestFailed ? 0 : Long.numberOfTrailingZeros(~failures);
    }

    private int missing() {
        return Math.min(FLAKY_OUTAGE, OUTAGE + Long.bitCount(failures) - length()) - length();
    }
}
