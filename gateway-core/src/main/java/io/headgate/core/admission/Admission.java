package io.headgate.core.admission;

import io.headgate.core.budget.Estimate;
import io.headgate.core.budget.Seconds;
import io.headgate.core.budget.UsageHistory;
import io.headgate.core.call.CallSpec;
import io.headgate.core.call.Usage;
import io.headgate.core.call.WaitCause;
import io.headgate.core.config.ClassConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the scheduler knows about a call that it has let in. The scheduler's lock owns it. */
final class Admission {
    enum State {
        /** Between two of the others, within one scheduler event. */
        DECIDING,
        QUEUED,
        BACKING_OFF,
        RUNNING
    }

    private static final long YIELD_NANOS = Seconds.toNanos(2);

    final Call call;
    final Client client;
    final UsageHistory history;
    final Estimate estimate;

    /** Arrival order. A retry keeps its place. */
    final long sequence;

    State state = State.DECIDING;
    Route route;

    /** Its class's place in the policy; 0 is the highest. */
    int rank;

    @Nullable
    String degradedTo;

    long maxWaitNanos;
    WaitCause waitCause = WaitCause.NONE;
    int attempts;

    /** Set while it is held until the other replicas have said what they let in of its client's quota. */
    private @Nullable FleetClient unconfirmedWith;

    /** Where the last attempt failed, which a retry uses last. */
    @Nullable
    ProviderChannel failedOn;

    /** Accounts whose provider said that the call is larger than their whole limit. */
    List<Account> tooLargeFor = List.of();

    /** While queued: its size for fairness and forecasts. */
    double queuedTokens;

    /** While waiting: when it next needs attention if nothing else happens. */
    long dueNanos;

    private long waitingSinceNanos;
    private long earlierWaitNanos;
    private long longestWaitNanos;

    Admission(Call call, Client client, Route route, long sequence, long now) {
        this.call = call;
        this.client = client;
        this.route = route;
        this.sequence = sequence;
        this.history = client.history(call.spec().model());
        this.estimate = history.estimate(call.spec().api(), call.spec().size());
        this.waitingSinceNanos = now;
    }

    void begin(long now) {
        call.admission = this;
        client.enter(estimate, now);
    }

    /** {@code usage} is null when no provider saw the call. */
    void end(@Nullable Usage usage, long now) {
        call.admission = null;
        stopAwaitingPeers();
        client.leave(estimate, usage, now);
    }

    void awaitPeers(FleetClient quota) {
        unconfirmedWith = quota;
        quota.countUnconfirmed(1, Client.reserved(estimate));
    }

    /** Why other replicas' calls have put it over its client's quota, or null. */
    @Nullable
    Refusal confirm(long now) {
        Refusal overQuota = unconfirmedWith == null ? null : unconfirmedWith.confirm(Client.reserved(estimate), now);
        stopAwaitingPeers();
        return overQuota;
    }

    private void stopAwaitingPeers() {
        if (unconfirmedWith != null) {
            unconfirmedWith.countUnconfirmed(-1, Client.reserved(estimate));
            unconfirmedWith = null;
        }
    }

    /** A class that a reload has removed counts as the lowest. */
    void classify(List<ClassConfig> classes) {
        int found = ClassConfig.rankOf(spec().priorityClass(), classes);
        rank = found < 0 ? classes.size() - 1 : found;
        maxWaitNanos =
                Math.min(spec().maxWaitNanos(), classes.get(rank).maxWait().toNanos());
    }

    CallSpec spec() {
        return call.spec();
    }

    long waitedNanos(long now) {
        return earlierWaitNanos + now - waitingSinceNanos;
    }

    long waitLeftNanos(long now) {
        return maxWaitNanos - waitedNanos(now);
    }

    /** Whether it lets others of its class pass, if it will be late anyway. */
    boolean mayYield(long now) {
        return rank == 0 && waitedNanos(now) < Math.min(YIELD_NANOS, maxWaitNanos / 4);
    }

    /** Books the time since the last wait ended against {@code cause}. */
    void endWait(WaitCause cause, long now) {
        long nanos = now - waitingSinceNanos;
        if (nanos > longestWaitNanos) {
            longestWaitNanos = nanos;
            waitCause = cause;
        }
        earlierWaitNanos += nanos;
        waitingSinceNanos = now;
    }

    /** An attempt has ended. Its time at the provider is not waiting. */
    void resume(long now) {
        state = State.DECIDING;
        waitingSinceNanos = now;
    }
}
