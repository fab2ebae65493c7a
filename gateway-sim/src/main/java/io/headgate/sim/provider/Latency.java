package io.headgate.sim.provider;

import java.time.Duration;

/** How long a provider works on a call. It has no noise, so that a client can tell how much a gateway added. */
public record Latency(Duration firstToken, Duration perToken) {
    public static final Latency TYPICAL = new Latency(Duration.ofMillis(200), Duration.ofMillis(10));
    public static final Latency NONE = new Latency(Duration.ZERO, Duration.ZERO);

    public long nanosFor(long outputTokens) {
        return firstToken.toNanos() + outputTokens * perToken.toNanos();
    }
}
