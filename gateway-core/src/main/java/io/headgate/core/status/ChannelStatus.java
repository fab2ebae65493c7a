package io.headgate.core.status;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One channel at one moment.
 *
 * @param detail why it is not {@link State#ACTIVE}; otherwise empty
 * @param reservedRequests the unsettled calls in the ledgers of its account, which other channels may share
 * @param reservedTokens what those calls are expected to cost
 * @param concurrencyLimit configured or learned, or -1 for none
 * @param binding the limit that has held calls back most of late, such as "tokens" or "concurrency"; null for none
 */
public record ChannelStatus(
        String name,
        String provider,
        String account,
        State state,
        String detail,
        int inFlight,
        long reservedRequests,
        long reservedTokens,
        int concurrencyLimit,
        @Nullable String binding,
        List<BudgetStatus> budgets) {

    public enum State {
        ACTIVE,
        /** The circuit is open; one probe goes at a time. */
        DOWN,
        /** Out of money, or its key was refused. */
        PARKED,
        /** Takes no new calls; some are still running. */
        DRAINING,
        DRAINED
    }
}
