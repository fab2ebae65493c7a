package io.headgate.core.budget;

import org.jspecify.annotations.Nullable;

/** One attempt's entry in a pool's {@link Ledger}. The scheduler's lock owns it. */
public final class Debit {
    final Estimate estimate;
    final boolean streamed;
    final Crowd crowd;

    /** The ledger's total just after this call was sent. */
    Tally totalAtSend;

    long sentNanos;
    boolean retracted;

    @Nullable
    Debit older;

    @Nullable
    Debit newer;

    Debit(Estimate estimate, boolean streamed, Crowd crowd, Tally totalAtSend, long sentNanos) {
        this.estimate = estimate;
        this.streamed = streamed;
        this.crowd = crowd;
        this.totalAtSend = totalAtSend;
        this.sentNanos = sentNanos;
    }

    Tally totalBeforeSend() {
        return totalAtSend.minus(estimate.atSend());
    }

    /** The call left later than it was granted. */
    public void sentAt(long now) {
        sentNanos = now;
    }
}
