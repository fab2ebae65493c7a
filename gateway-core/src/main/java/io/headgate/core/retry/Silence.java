package io.headgate.core.retry;

import io.headgate.core.budget.Seconds;
import org.jspecify.annotations.Nullable;

/**
 * Notices a channel that hangs, from callers who give up before any timeout does. They may only be impatient, so this
 * is a reason to try the channel last and never to refuse a call. The scheduler's lock owns it.
 */
public final class Silence {
    private static final long LONG_WAIT_NANOS = Seconds.toNanos(10);

    /** How long an answer shows whom the channel serves, and how slow it may be. */
    private static final long MEMORY_NANOS = Seconds.toNanos(600);

    /** A trial may hang its caller, so trials are rare. */
    private static final long FIRST_TRIAL_NANOS = Seconds.toNanos(30);

    private static final long LONGEST_TRIAL_NANOS = Seconds.toNanos(300);
    private static final long NEVER = Long.MIN_VALUE;

    /** A call sent before this may have gone to another endpoint. */
    private long resetNanos = NEVER;

    private @Nullable Object answeredClient;
    private long answeredNanos = NEVER;

    /** The last answer to any client but {@link #answeredClient}. */
    private long otherAnsweredNanos = NEVER;

    private long slowestAnswerTookNanos;
    private long slowAnswerNanos = NEVER;

    private int givenUp;
    private @Nullable Object firstToGiveUp;
    private boolean severalGaveUp;
    private long gaveUpNanos;

    /** 0 unless the channel seems to hang. */
    private long trialIntervalNanos;

    /** A response's headers arrived, with any status. A {@code client} is anything that equals only itself. */
    public void answered(Object client, boolean streamed, long sentNanos, long now) {
        if (sentNanos < resetNanos) {
            return;
        }
        clear();
        if (!client.equals(answeredClient)) {
            answeredClient = client;
            otherAnsweredNanos = answeredNanos;
        }
        answeredNanos = now;
        if (!streamed) {
            slowestAnswerTookNanos = Math.max(slowestRecentAnswerNanos(now), now - sentNanos);
            if (2 * (now - sentNanos) >= slowestAnswerTookNanos) {
                slowAnswerNanos = now;
            }
        }
    }

    public void gaveUp(Object client, boolean streamed, long sentNanos, long now) {
        // A call that is not streamed does all its work before its headers.
        long longWait = Math.max(LONG_WAIT_NANOS, streamed ? 0 : slowestRecentAnswerNanos(now));
        if (sentNanos < resetNanos || answeredNanos >= sentNanos || now - sentNanos < longWait) {
            return;
        }
        if (givenUp == 0) {
            firstToGiveUp = client;
        }
        givenUp = Math.min(givenUp + 1, FailureRun.OUTAGE);
        severalGaveUp |= !client.equals(firstToGiveUp);
        if (trialIntervalNanos > 0 && sentNanos > gaveUpNanos) {
            trialIntervalNanos = Math.min(2 * trialIntervalNanos, LONGEST_TRIAL_NANOS);
        } else if (givenUp == FailureRun.OUTAGE && (severalGaveUp || !servesOthersThan(client, now))) {
            trialIntervalNanos = Math.max(trialIntervalNanos, FIRST_TRIAL_NANOS);
        }
        gaveUpNanos = now;
    }

    /** False when a trial call is due, or the channel's recovery would go unseen. */
    boolean seemsToHang(long lastSentNanos, long now) {
        return trialIntervalNanos > 0 && now - Math.max(lastSentNanos, gaveUpNanos) < trialIntervalNanos;
    }

    void reset(long now) {
        clear();
        resetNanos = now;
        answeredNanos = NEVER;
        otherAnsweredNanos = NEVER;
        slowAnswerNanos = NEVER;
    }

    private void clear() {
        givenUp = 0;
        severalGaveUp = false;
        trialIntervalNanos = 0;
    }

    private boolean servesOthersThan(Object client, long now) {
        return (client.equals(answeredClient) ? otherAnsweredNanos : answeredNanos) > now - MEMORY_NANOS;
    }

    private long slowestRecentAnswerNanos(long now) {
        return slowAnswerNanos > now - MEMORY_NANOS ? slowestAnswerTookNanos : 0;
    }
}
