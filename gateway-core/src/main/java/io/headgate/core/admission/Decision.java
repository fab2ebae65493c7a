package io.headgate.core.admission;

import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.WaitCause;
import io.headgate.core.config.ChannelConfig;
import io.headgate.core.provider.Reading;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The scheduler's answer to a waiting call. Each submit and each failed attempt gets exactly one, unless cancelled. */
public sealed interface Decision {
    Call call();

    /** All the time that the call has waited so far, over all attempts. */
    long waitedNanos();

    WaitCause waitCause();

    /**
     * The call may go. The ticket must be finished exactly once.
     *
     * @param providerModel the name to send
     * @param degradedTo the route's stand-in model, when the call was moved to it
     */
    record Granted(
            Call call,
            Ticket ticket,
            ChannelConfig channel,
            String providerModel,
            @Nullable String degradedTo,
            long reservedTokens,
            long waitedNanos,
            WaitCause waitCause)
            implements Decision {}

    /**
     * The call is over.
     *
     * @param detail a sentence for the caller that names the cause; it holds no account secrets
     * @param retryAfterNanos when trying again is worthwhile, jittered, or -1 when it is not
     * @param quota the client's own budgets, for the headers of a {@link RefusalReason#CLIENT_QUOTA}; otherwise empty
     */
    record Refused(
            Call call,
            RefusalReason reason,
            String detail,
            long retryAfterNanos,
            List<Reading> quota,
            long waitedNanos,
            WaitCause waitCause)
            implements Decision {}
}
