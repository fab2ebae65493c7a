package io.headgate.core.retry;

import io.headgate.core.budget.Seconds;

/**
 * One channel's health. A run of failures opens the circuit, and a refused key or an empty account parks it; either
 * way, one real call at a time then probes it, at growing intervals. The scheduler's lock owns it.
 */
public final class Circuit {
    public enum State {
        CLOSED(0, 0),
        /** The longest interval keeps recovery under five seconds. */
        OPEN(3, 4.3),
        PARKED(30, 300);

        private final double firstProbeSeconds;
        private final double maxProbeSeconds;

        State(double firstProbeSeconds, double maxProbeSeconds) {
            this.firstProbeSeconds = firstProbeSeconds;
            this.maxProbeSeconds = maxProbeSeconds;
        }
    }

    private static final long MIN_PROBE_NANOS = Seconds.toNanos(0.5);

    /** A provider refuses a key or an empty account before it starts on a call. */
    private static final long PARKED_PROBE_NANOS = Seconds.toNanos(5);

    /** The longest that a call waits to hear whether a run of failures is an outage. */
    private static final long MAX_DOUBT_NANOS = Seconds.toNanos(0.25);

    private final FailureRun run = new FailureRun();
    private final FailureShare failing = new FailureShare();
    private final Recovery recovery = new Recovery();
    private final Silence silence = new Silence();
    private State state = State.CLOSED;
    private String detail = "";
    private long lastSent;
    private long sentNanos;
    private long changedNanos;
    private double probeIntervalSeconds;
    private long nextProbeNanos;
    private boolean probing;
    private long failedNanos;
    private long failureTookNanos;

    public State state(long now) {
        if (probing && now >= probePassesAt()) {
            close(now);
        }
        return state;
    }

    public String detail() {
        return detail;
    }

    /** How long the channel has been out of service; 0 when it is not. */
    public long outageNanos(long now) {
        return state(now) == State.CLOSED ? 0 : now - changedNanos;
    }

    /** Whether traffic is still being let back after an outage. */
    public boolean isRecovering(long now) {
        return recovery.isPaced(now);
    }

    public Silence silence() {
        return silence;
    }

    /** Whether other channels should be tried first. */
    public boolean isFlaky(long now) {
        return (state == State.CLOSED && failing.isFlaky(now - sentNanos)) || silence.seemsToHang(sentNanos, now);
    }

    /** When the next call may go, unless a probe's answer comes first. */
    public long readyAt(long now) {
        if (state(now) == State.CLOSED) {
            // Calls that go while the deciding ones are out would only add to the failures.
            long doubt = run.mayBeDecidedBy(lastSent) ? Math.min(MAX_DOUBT_NANOS, 2 * failureTookNanos) : 0;
            return Math.max(recovery.readyAt(now), failedNanos + doubt);
        }
        if (probing) {
            return probePassesAt();
        }
        return Math.max(now, nextProbeNanos);
    }

    /** An answer can take minutes, so a probe that has long outlived the failures before it counts as passed. */
    private long probePassesAt() {
        return sentNanos
                + (state == State.PARKED ? PARKED_PROBE_NANOS : Math.max(MIN_PROBE_NANOS, 3 * failureTookNanos));
    }

    /** Whether the call that was just sent is a probe. */
    public boolean isProbing() {
        return probing;
    }

    /** Returns the call's number. */
    public long send(long now) {
        probing = state(now) != State.CLOSED;
        sentNanos = now;
        if (!probing) {
            recovery.sent(now);
        }
        return ++lastSent;
    }

    /** The provider answered as a working one does. A call from before the outage proves nothing. */
    public void succeeded(long number, long grantedNanos, long now) {
        failing.succeeded();
        recovery.accepted(now);
        if (state != State.CLOSED && grantedNanos > changedNanos) {
            close(now);
        }
        if (state == State.CLOSED) {
            run.succeeded(number);
        }
    }

    public void failed(long number, int attempt, boolean probe, long tookNanos, long now) {
        boolean outage = state == State.CLOSED && run.failed(number, attempt);
        failedNanos = now;
        failing.failed();
        failureTookNanos = Math.max(tookNanos, failureTookNanos / 2);
        if (state != State.CLOSED) {
            probeFailed(probe, now);
        } else if (outage) {
            trip(State.OPEN, "its last calls all failed", now);
        }
    }

    public void park(String reason, boolean probe, long now) {
        if (state == State.PARKED) {
            probeFailed(probe, now);
        } else {
            trip(State.PARKED, reason, now);
        }
    }

    /** A probe ended without saying anything about the channel. */
    public void probeAbandoned() {
        probing = false;
    }

    /** Forgets all failures, as when the key has changed or an operator resumes the channel. */
    public void reset(long now) {
        if (state != State.CLOSED) {
            close(now);
        }
        run.clear();
        silence.reset(now);
    }

    private void trip(State to, String reason, long now) {
        state = to;
        detail = reason;
        changedNanos = now;
        probing = false;
        probeIntervalSeconds = to.firstProbeSeconds;
        nextProbeNanos = now + Seconds.toNanos(probeIntervalSeconds);
    }

    private void probeFailed(boolean probe, long now) {
        if (probe) {
            probing = false;
            probeIntervalSeconds = Math.min(state.maxProbeSeconds, 2 * probeIntervalSeconds);
            nextProbeNanos = now + Seconds.toNanos(probeIntervalSeconds);
        }
    }

    private void close(long now) {
        state = State.CLOSED;
        detail = "";
        changedNanos = now;
        probing = false;
        failing.clear();
        run.clear();
        recovery.start(now);
    }
}
