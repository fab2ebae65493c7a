package io.headgate.core.budget;

import io.headgate.core.provider.Meter;
import java.util.ArrayList;
import java.util.List;

/** What each class has drawn from one resource in the last few seconds. The scheduler's lock owns it. */
public final class Demand {
    private static final double MEMORY_SECONDS = 5;
    private static final long STEP_NANOS = Seconds.toNanos(0.25);

    /** A class still counts as present this long after its last call. */
    public static final long PRESENCE_NANOS = Seconds.toNanos(120);

    private static final class OfClass {
        double calls;
        double tokens;
        double squaredTokens;
        long lastNanos = -PRESENCE_NANOS;
    }

    private final List<OfClass> classes = new ArrayList<>(2);
    private List<Above> peers = List.of();
    private long firstNanos;
    private long decayedNanos;
    private double seconds = 0.5;

    public void record(int rank, double tokens, long now) {
        if (classes.isEmpty()) {
            firstNanos = now;
            decayedNanos = now;
        }
        decay(now);
        while (classes.size() <= rank) {
            classes.add(new OfClass());
        }
        OfClass drawn = classes.get(rank);
        drawn.calls++;
        drawn.tokens += tokens;
        drawn.squaredTokens += tokens * tokens;
        drawn.lastNanos = now;
    }

    /** How long it has been watching. */
    public double ageSeconds(long now) {
        return classes.isEmpty() ? 0 : Seconds.of(now - firstNanos);
    }

    /** What other replicas draw, by class. */
    public void setPeers(List<Above> byClass) {
        peers = byClass;
    }

    /** The classes that outrank {@code rank}, taken together, on all replicas. */
    public Above above(int rank, long now) {
        Above above = own(0, rank, now);
        for (int higher = 0; higher < Math.min(rank, peers.size()); higher++) {
            above = above.plus(peers.get(higher));
        }
        return above;
    }

    /** The classes from {@code first} and before {@code rank}, on this replica. */
    public Above own(int first, int rank, long now) {
        decay(now);
        double calls = 0;
        double tokens = 0;
        double squaredTokens = 0;
        boolean present = false;
        for (int higher = first; higher < Math.min(rank, classes.size()); higher++) {
            OfClass drawn = classes.get(higher);
            calls += drawn.calls;
            tokens += drawn.tokens;
            squaredTokens += drawn.squaredTokens;
            present |= now - drawn.lastNanos < PRESENCE_NANOS;
        }
        return new Above(present, calls / seconds, tokens / seconds, tokens > 0 ? squaredTokens / tokens : 0);
    }

    /** {@code largeCallTokens} is the size of the call that the average token belongs to. */
    public record Above(boolean present, double callsPerSecond, double tokensPerSecond, double largeCallTokens) {
        public static final Above NOTHING = new Above(false, 0, 0, 0);

        public Above plus(Above other) {
            double tokens = tokensPerSecond + other.tokensPerSecond;
            double squared = largeCallTokens * tokensPerSecond + other.largeCallTokens * other.tokensPerSecond;
            return new Above(
                    present || other.present,
                    callsPerSecond + other.callsPerSecond,
                    tokens,
                    tokens > 0 ? squared / tokens : 0);
        }

        public double perSecond(Meter meter) {
            return meter == Meter.REQUESTS ? callsPerSecond : meter == Meter.OUTPUT_TOKENS ? 0 : tokensPerSecond;
        }

        public double largeCall(Meter meter) {
            return meter == Meter.REQUESTS ? 1 : meter == Meter.OUTPUT_TOKENS ? 0 : largeCallTokens;
        }
    }

    private void decay(long now) {
        if (now - decayedNanos < STEP_NANOS) {
            return;
        }
        double kept = StrictMath.exp(-Seconds.of(now - decayedNanos) / MEMORY_SECONDS);
        decayedNanos = now;
        seconds = seconds * kept + MEMORY_SECONDS * (1 - kept);
        for (OfClass drawn : classes) {
            drawn.calls *= kept;
            drawn.tokens *= kept;
            drawn.squaredTokens *= kept;
        }
    }
}
