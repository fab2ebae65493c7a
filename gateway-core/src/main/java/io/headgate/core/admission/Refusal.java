package io.headgate.core.admission;

import io.headgate.core.budget.Seconds;
import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.WaitCause;
import io.headgate.core.provider.Reading;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Why a call is turned away.
 *
 * @param retryAfterNanos when trying again is worthwhile, before jitter, or {@link #NEVER}
 */
record Refusal(RefusalReason reason, String detail, long retryAfterNanos, List<Reading> quota) {
    static final long NEVER = -1;

    static final Refusal SHUTTING_DOWN = temporary(RefusalReason.SHUTTING_DOWN, "The gateway is shutting down.", 0);

    /** The hint is not the time of the next probe, or all the callers would come back for it together. */
    static final Refusal NO_CHANNEL = temporary(
            RefusalReason.NO_CHANNEL,
            "Every channel that could serve this call is down, parked or drained.",
            Seconds.toNanos(3));

    static final Refusal NOT_ALLOWED = permanent(
            RefusalReason.NOT_ALLOWED, "This client may no longer use this model: the configuration changed.");

    static Refusal permanent(RefusalReason reason, String detail) {
        return new Refusal(reason, detail, NEVER, List.of());
    }

    static Refusal temporary(RefusalReason reason, String detail, long retryAfterNanos) {
        return new Refusal(reason, detail, retryAfterNanos, List.of());
    }

    Decision toDecision(Call call, long waitedNanos, WaitCause cause, RandomGenerator random) {
        return new Decision.Refused(call, reason, detail, jitteredRetryAfterNanos(random), quota, waitedNanos, cause);
    }

    /** SDKs follow a hint to the millisecond, so a crowd would return together; and several ignore one of 60 s. */
    private long jitteredRetryAfterNanos(RandomGenerator random) {
        if (retryAfterNanos == NEVER) {
            return NEVER;
        }
        double seconds = Math.clamp(Seconds.of(retryAfterNanos), 1, 48);
        return Seconds.toNanos(seconds + random.nextDouble() * (1 + seconds / 5));
    }
}
