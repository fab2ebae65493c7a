package io.headgate.admin.traffic;

import io.headgate.core.provider.Meter;
import io.headgate.core.status.BudgetStatus;
import io.headgate.core.status.ChannelStatus;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Picks out of a channel's budgets the ones that an operator looks at first. */
public final class BudgetLevels {
    /** What is left of one budget. */
    public record Level(long remaining, long limit) {}

    private BudgetLevels() {}

    /** The request budget that is nearest to empty; null when none is known. */
    public static @Nullable Level requests(ChannelStatus channel) {
        return lowest(channel, true);
    }

    /** The token budget that is nearest to empty; null when none is known. */
    public static @Nullable Level tokens(ChannelStatus channel) {
        return lowest(channel, false);
    }

    static double fractionLeft(BudgetStatus budget) {
        return (double) budget.remaining() / (double) budget.limit();
    }

    private static @Nullable Level lowest(ChannelStatus channel, boolean ofRequests) {
        return channel.budgets().stream()
                .filter(budget -> budget.limit() > 0 && (budget.meter() == Meter.REQUESTS) == ofRequests)
                .min(Comparator.comparingDouble(BudgetLevels::fractionLeft))
                .map(budget -> new Level(budget.remaining(), budget.limit()))
                .orElse(null);
    }
}
