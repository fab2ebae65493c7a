package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The limits that one pool shows only by refusing calls: a known limit enforced in slices of a second, or a rate that
 * nothing reports. The scheduler's lock owns it.
 */
final class HiddenLimits {
    /** Slices are given up this long after the last 429, to see whether bursts are still refused. */
    private static final long SLICE_MEMORY_NANOS = Seconds.toNanos(300);

    /** A rate from an earlier process is trusted as if it had been measured over this long. */
    private static final double RESTORED_SPAN_SECONDS = 10;

    private final Ledger ledger;
    private final ChargeRule rule;
    private final Map<Meter, RateGauge> gauges = new EnumMap<>(Meter.class);
    private final Map<Meter, InferredBudget> rates = new EnumMap<>(Meter.class);
    private final Map<Meter, Slice> slices = new EnumMap<>(Meter.class);
    private long throttledNanos = -1;
    private boolean sliced;

    HiddenLimits(Ledger ledger, ChargeRule rule) {
        this.ledger = ledger;
        this.rule = rule;
    }

    void addTo(List<Budget> budgets) {
        budgets.addAll(slices.values());
        budgets.addAll(rates.values());
    }

    /**
     * Learns from a 429, and says whether a budget now guards against the next.
     *
     * @param configured the account's configured limits; a rate that agrees with one of them is no news
     * @param crowded whether a cap on concurrency accounts for it
     */
    boolean throttled(
            Debit refused,
            @Nullable Meter named,
            List<ReportedBudget> reported,
            List<Budget> configured,
            boolean crowded,
            long now) {
        // Calls that were on their way when a 429 arrived are refused for the same reason.
        if (refused.sentNanos >= throttledNanos) {
            throttledNanos = now;
            sliced = blameSlice(refused, reported, now);
            gauges.values().forEach(gauge -> gauge.beginEpisode(now));
        }
        boolean known = measure(named, configured, now);
        if (known || sliced || crowded) {
            rates.clear();
        }
        return known || sliced || !rates.isEmpty();
    }

    /** Whether the last second's calls were more than a second's worth of a reported limit. If so, they are spaced. */
    private boolean blameSlice(Debit refused, List<ReportedBudget> reported, long now) {
        boolean blamed = false;
        for (ReportedBudget budget : reported) {
            double sent = budget.charge(ledger.total())
                    - budget.charge(ledger.totalASecondAgo(now))
                    + budget.charge(refused.estimate.atSend());
            if (budget.isPerMinute() && sent > budget.limitPerSecond()) {
                Slice slice = slices.putIfAbsent(
                        budget.meter(), new Slice(budget.meter(), budget.weights(), budget.limitPerSecond(), now));
                blamed |= slice == null || slice.slowDown(now);
            }
        }
        return blamed;
    }

    /**
     * Limits both requests and tokens to what was measured, unless the provider names one; the wrong one is soon
     * outgrown. Returns whether a configured limit has that rate already.
     */
    private boolean measure(@Nullable Meter named, List<Budget> configured, long now) {
        rates.clear();
        boolean known = false;
        for (Meter meter : List.of(Meter.REQUESTS, Meter.TOKENS)) {
            RateGauge gauge = gauges.computeIfAbsent(meter, unused -> new RateGauge(Weights.of(meter, rule)));
            RateGauge.Span span = gauge.throttled(ledger.total(), now);
            if (span != null && (named == null || (named == Meter.REQUESTS) == (meter == Meter.REQUESTS))) {
                known |= configured.stream()
                        .anyMatch(limit -> limit.meter() == meter && span.agreesWith(limit.perSecond()));
                rates.put(meter, new InferredBudget(meter, gauge.weights(), span.perSecond(), span.seconds(), now));
            }
        }
        return known;
    }

    /** Returns whether any limit was given up. */
    boolean expire(long now) {
        boolean expired = !rates.isEmpty() && rates.values().removeIf(rate -> rate.isOutgrown(now));
        if (!slices.isEmpty() && now - throttledNanos > SLICE_MEMORY_NANOS) {
            slices.clear();
            return true;
        }
        return expired;
    }

    List<LearnedState.Inferred> saved() {
        return rates.values().stream().map(InferredBudget::saved).toList();
    }

    void restore(List<LearnedState.Inferred> saved, long now) {
        for (LearnedState.Inferred rate : saved) {
            double[] weights = Weights.of(rate.meter(), rule);
            rates.put(
                    rate.meter(),
                    new InferredBudget(rate.meter(), weights, rate.perSecond(), RESTORED_SPAN_SECONDS, now));
        }
    }
}
