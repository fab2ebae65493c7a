package io.headgate.admin.traffic;

import io.headgate.core.status.BudgetStatus;
import io.headgate.core.status.ChannelStatus;
import io.headgate.core.status.SchedulerStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Turns the scheduler's state and the clients' output caps into advice. */
final class Advisor {
    private static final int MIN_CALLS = 10;
    private static final int MAX_CLIENTS_NAMED = 20;

    private Advisor() {}

    static List<Advice> advise(SchedulerStatus status, Map<UsageKey, OutputCaps.Summary> caps) {
        List<Advice> advice = new ArrayList<>();
        Set<String> chargingCaps = new HashSet<>();
        for (ChannelStatus channel : status.channels()) {
            if (channel.binding() != null) {
                advice.add(bindingLimit(channel, channel.binding()));
            }
            if (channel.budgets().stream().anyMatch(BudgetStatus::chargesOutputCap)) {
                chargingCaps.add(channel.name());
            }
        }
        // The cap would hold for all of a client's calls, so it must do for its longest answers on any model.
        Map<String, Long> enough = new HashMap<>();
        caps.forEach((key, row) -> enough.merge(key.client(), row.enoughCap(), Math::max));
        ToLongFunction<UsageKey> enoughFor = key -> enough.getOrDefault(key.client(), 0L);
        caps.entrySet().stream()
                .filter(row -> chargingCaps.contains(row.getKey().channel())
                        && isWasteful(row.getValue(), enoughFor.applyAsLong(row.getKey())))
                .sorted(Comparator.comparingDouble(row -> -wastedTokens(row.getValue())))
                .limit(MAX_CLIENTS_NAMED)
                .forEach(row ->
                        advice.add(maxTokens(row.getKey(), row.getValue(), enoughFor.applyAsLong(row.getKey()))));
        return advice;
    }

    private static boolean isWasteful(OutputCaps.Summary caps, long enoughCap) {
        return caps.calls() >= MIN_CALLS && caps.meanCap() >= 3 * enoughCap;
    }

    private static double wastedTokens(OutputCaps.Summary caps) {
        return (double) caps.calls() * (double) (caps.meanCap() - caps.meanOutput());
    }

    private static Advice bindingLimit(ChannelStatus channel, String limit) {
        String remedy = channel.budgets().stream()
                .filter(budget -> budget.budget().equals(limit))
                .min(Comparator.comparingDouble(BudgetLevels::fractionLeft))
                .map(Advisor::remedy)
                .orElse("Raise that limit, or add a channel.");
        String message = "Calls to %s wait mostly for its %s limit. %s".formatted(channel.name(), limit, remedy);
        return new Advice(Advice.Kind.BINDING_LIMIT, channel.name(), limit, null, null, null, message);
    }

    private static String remedy(BudgetStatus budget) {
        String remedy = switch (budget.source()) {
            case CONFIGURED -> "The config sets it to %,d: raise it there if the provider allows more.";
            case HEADERS -> "The provider sets it to %,d: ask for more, or add a channel on another account.";
            case LEARNED -> "Its 429s put it near %,d: set limits in the config if you know the real figure.";
        };
        return String.format(Locale.ROOT, remedy, budget.limit());
    }

    private static Advice maxTokens(UsageKey key, OutputCaps.Summary caps, long enoughCap) {
        String message = String.format(
                Locale.ROOT,
                "Client %s reserves %,d output tokens a call for %s and uses %,d, and %s charges the reservation."
                        + " Set max_tokens: %d on the client; that is enough for 99%% of its recent calls.",
                key.client(),
                caps.meanCap(),
                key.model(),
                caps.meanOutput(),
                key.channel(),
                enoughCap);
        return new Advice(Advice.Kind.MAX_TOKENS, key.channel(), null, key.client(), key.model(), enoughCap, message);
    }
}
