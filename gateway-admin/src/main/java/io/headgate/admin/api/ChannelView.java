package io.headgate.admin.api;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.admin.metrics.ChannelMetrics;
import io.headgate.admin.metrics.Metrics;
import io.headgate.admin.traffic.BudgetLevels;
import io.headgate.core.status.BudgetStatus;
import io.headgate.core.status.ChannelStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A channel as the admin API shows it.
 *
 * @param requests the request budget that is nearest to empty
 * @param tokens the token budget that is nearest to empty
 * @param throttled attempts that the provider answered with 429
 */
record ChannelView(
        String name,
        String provider,
        String account,
        ChannelStatus.State state,
        @Nullable String detail,
        int inFlight,
        @Nullable Integer concurrencyLimit,
        @Nullable String binding,
        long attempts,
        long throttled,
        BudgetLevels.@Nullable Level requests,
        BudgetLevels.@Nullable Level tokens,
        List<BudgetView> budgets) {

    record BudgetView(
            String model,
            String budget,
            BudgetStatus.Source source,
            long limit,
            long remaining,
            long windowMs,
            double othersShare,
            boolean chargesMaxTokens,
            long pausedMs) {
        static BudgetView of(BudgetStatus budget) {
            return new BudgetView(
                    budget.pool(),
                    budget.budget(),
                    budget.source(),
                    budget.limit(),
                    budget.remaining(),
                    NANOSECONDS.toMillis(budget.windowNanos()),
                    budget.othersShare(),
                    budget.chargesOutputCap(),
                    NANOSECONDS.toMillis(budget.pausedNanos()));
        }
    }

    /** The same channel with no call in flight. */
    ChannelView emptied(ChannelStatus.State newState, @Nullable String why) {
        return new ChannelView(
                name,
                provider,
                account,
                newState,
                why,
                0,
                concurrencyLimit,
                binding,
                attempts,
                throttled,
                requests,
                tokens,
                budgets);
    }

    static ChannelView of(ChannelStatus channel, Metrics metrics) {
        ChannelMetrics counts = metrics.ofChannel(channel.name());
        return new ChannelView(
                channel.name(),
                channel.provider(),
                channel.account(),
                channel.state(),
                channel.detail().isEmpty() ? null : channel.detail(),
                channel.inFlight(),
                channel.concurrencyLimit() < 0 ? null : channel.concurrencyLimit(),
                channel.binding(),
                counts.attempts(),
                counts.throttled(),
                BudgetLevels.requests(channel),
                BudgetLevels.tokens(channel),
                channel.budgets().stream().map(BudgetView::of).toList());
    }
}
