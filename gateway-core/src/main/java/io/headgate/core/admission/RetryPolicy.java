package io.headgate.core.admission;

import io.headgate.core.call.RefusalReason;
import io.headgate.core.provider.Failure;
import io.headgate.core.retry.Backoff;
import io.headgate.core.retry.RetryBudget;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether, when and where a call whose attempt failed is tried again. The scheduler's lock owns it. */
final class RetryPolicy {
    private final RetryBudget budget;
    private final Dispatcher dispatcher;
    private final RandomGenerator random;

    RetryPolicy(RetryBudget budget, Dispatcher dispatcher, RandomGenerator random) {
        this.budget = budget;
        this.dispatcher = dispatcher;
        this.random = random;
    }

    void retry(Ticket failed, Failure failure, long now, List<Decision> out) {
        Admission call = failed.admission;
        Failure.Kind kind = failure.kind();
        call.failedOn = failed.target.channel();
        if (kind == Failure.Kind.NEVER_FITS || kind == Failure.Kind.UNAFFORDABLE) {
            call.tooLargeFor = Stream.concat(call.tooLargeFor.stream(), Stream.of(failed.target.account()))
                    .toList();
        }
        boolean budgeted = addsToOverload(kind);
        Refusal refusal = refusal(call, failure, budgeted, now);
        if (refusal != null) {
            dispatcher.refuse(call, refusal, now, out);
            return;
        }
        if (isHeldBack(failed, kind)) {
            dispatcher.admit(call, now, out);
        } else if (!dispatcher.failOver(call, now, out)) {
            long delay = Math.max(failure.retryAfterNanos(), Backoff.delayNanos(call.attempts, random));
            if (failure.retryAfterNanos() > call.waitLeftNanos(now) || call.waitLeftNanos(now) <= 0) {
                dispatcher.refuse(call, tooLate(failure), now, out);
            } else {
                dispatcher.backOff(call, Math.min(delay, call.waitLeftNanos(now)), now, out);
            }
        }
        if (budgeted && call.call.admission != null) {
            budget.recordRetry(now);
        }
    }

    private @Nullable Refusal refusal(Admission call, Failure failure, boolean budgeted, long now) {
        long hint = Math.max(0, failure.retryAfterNanos());
        if (failure.kind() == Failure.Kind.CALLER_FAULT) {
            return Refusal.permanent(RefusalReason.ATTEMPTS_SPENT, "The provider rejected the request itself.");
        }
        if (call.attempts >= budget.config().maxAttempts()) {
            return Refusal.temporary(
                    RefusalReason.ATTEMPTS_SPENT, "Every attempt that this call may make has failed.", hint);
        }
        if (budgeted && budget.available(now) < 1) {
            return Refusal.temporary(
                    RefusalReason.RETRY_BUDGET_SPENT,
                    "The attempt failed, and the gateway's retry budget is spent.",
                    hint);
        }
        return null;
    }

    /** A call that no provider saw, or that fails in the same way under any load, cannot start a retry storm. */
    private static boolean addsToOverload(Failure.Kind kind) {
        return switch (kind) {
            case UNREACHABLE, UNAFFORDABLE, OPTION_REFUSED -> false;
            default -> true;
        };
    }

    /** Whether no backoff is needed, as when the failure has already paused, parked or ruled out its channel. */
    private static boolean isHeldBack(Ticket failed, Failure.Kind kind) {
        return switch (kind) {
            case OUT_OF_QUOTA, BAD_KEY, NEVER_FITS, UNAFFORDABLE, OPTION_REFUSED -> true;
            case RATE_LIMITED, RAMP_LIMITED, MODEL_OUT_OF_QUOTA -> failed.debits.length > 0;
            default -> false;
        };
    }

    private static Refusal tooLate(Failure failure) {
        return Refusal.temporary(
                RefusalReason.PREDICTED_WAIT,
                "The attempt failed, and another cannot be made before this call's deadline.",
                Math.max(0, failure.retryAfterNanos()));
    }
}
