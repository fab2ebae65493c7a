package io.headgate.core.admission;

import io.headgate.core.budget.Seconds;

/**
 * The most calls that a provider has been seen to run at once. Our count of calls in flight runs ahead of the
 * provider's by the calls and replies on the wire, but those that are older than a round trip were all accepted, and
 * all running at one moment. The scheduler's lock owns it.
 */
final class ProvenCount {
    private static final int MEMORY_CALLS = 64;
    private static final long MIN_ROUND_TRIP_NANOS = Seconds.toNanos(0.02);

    /** A slower refusal was held up at the provider, and the next calls cannot each wait that long. */
    private static final long MAX_ROUND_TRIP_NANOS = Seconds.toNanos(0.5);

    private final long[] grantNanos = new long[MEMORY_CALLS];
    private long grants;
    private long roundTripNanos = Seconds.toNanos(0.1);
    private int calls;

    int calls() {
        return calls;
    }

    void granted(long now) {
        grantNanos[(int) (grants++ % MEMORY_CALLS)] = now;
    }

    /** Long enough for a refusal to come back. */
    long roundTripNanos() {
        return roundTripNanos;
    }

    void observe(int inFlight, long now) {
        while (inFlight > calls && grantedAt(inFlight - calls) + roundTripNanos <= now) {
            calls++;
        }
    }

    /** How many of the latest calls were granted after {@code nanos}. */
    int grantedAfter(long nanos) {
        int later = 0;
        while (later < Math.min(grants, MEMORY_CALLS) && grantedAt(later + 1) > nanos) {
            later++;
        }
        return later;
    }

    /** What was counted since a refused call's grant may have included it. */
    void refused(int provenAtGrant, long tookNanos) {
        calls = Math.min(calls, provenAtGrant);
        long longest = Math.max(2 * tookNanos, roundTripNanos * 3 / 4);
        roundTripNanos = Math.clamp(longest, MIN_ROUND_TRIP_NANOS, MAX_ROUND_TRIP_NANOS);
    }

    void lowerTo(int count) {
        calls = Math.min(calls, count);
    }

    /** The grant that is {@code nth} from the newest, or the oldest that is remembered. */
    private long grantedAt(int nth) {
        return grantNanos[Math.floorMod(grants - Math.min(nth, MEMORY_CALLS), MEMORY_CALLS)];
    }
}
