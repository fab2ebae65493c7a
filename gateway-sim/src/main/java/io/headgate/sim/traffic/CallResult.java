package io.headgate.sim.traffic;

import java.time.Duration;

/** What became of a call, after all its client's tries. */
public record CallResult(SimCall call, Reply lastReply, int tries, long endNanos) {
    /** A call is on time when it ends at most this much later than it would at an idle provider. */
    public static final Duration ON_TIME = Duration.ofMillis(500);

    public boolean served() {
        return lastReply instanceof Reply.Served;
    }

    /** All its time but the provider's own: queues, failed tries and the sleeps between them. */
    public long addedNanos() {
        return endNanos - call.atNanos() - (lastReply instanceof Reply.Served served ? served.serviceNanos() : 0);
    }

    public boolean onTime() {
        return served() && addedNanos() <= ON_TIME.toNanos();
    }
}
