package io.headgate.server.simulate;

import io.headgate.sim.provider.Latency;
import java.time.Duration;

/** A least-squares line through recorded calls: time at the provider against output tokens. */
final class LatencyFit {
    private long calls;
    private double sumTokens;
    private double sumMillis;
    private double sumTokensSquared;
    private double sumProducts;

    void add(long outputTokens, long millis) {
        calls++;
        sumTokens += outputTokens;
        sumMillis += millis;
        sumTokensSquared += (double) outputTokens * outputTokens;
        sumProducts += (double) outputTokens * millis;
    }

    long meanOutputTokens() {
        return calls == 0 ? 0 : Math.round(sumTokens / calls);
    }

    /** The line keeps the mean time, and neither of its terms is negative. */
    Latency result() {
        if (calls == 0) {
            return Latency.TYPICAL;
        }
        double variance = sumTokensSquared - sumTokens * sumTokens / calls;
        double slope = variance > 0 ? (sumProducts - sumTokens * sumMillis / calls) / variance : 0;
        double perToken = slope > 0 ? Math.min(slope, sumMillis / sumTokens) : 0;
        double first = Math.max(0, sumMillis - perToken * sumTokens) / calls;
        return new Latency(Duration.ofNanos(Math.round(first * 1e6)), Duration.ofNanos(Math.round(perToken * 1e6)));
    }
}
