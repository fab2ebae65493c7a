package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.Meter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The limits that one pool shows only by refusing calls: a known limit enforced in slices of a second, or a rate that
 * nothing reports. The scheduler's lock owns it.
 */
final class HiddenLimits {
    /** A rate from an earlier process is trusted as if it had been measured over this long. */
    private static final double RESTORED_SPAN_SECONDS = 10;

    /** The same for one that a configured limit bears out. */
    private static final double TRUSTED_SPAN_SECONDS = 30;

    /** The least for one whose 429s each pause the pool for a second, since a try at more is then dear. */
    private static final double PAUSED_SPAN_SECONDS = 8;

    /** A rate above this part of a configured limit is that limit, charged by another rule or shared with others. */
    private static final double NEAR = 0.4;

    private final Ledger ledger;
    private final ChargeRule rule;
    private final Map<Meter, RateGauge> gauges = new EnumMap<>(Meter.class);
    private final Map<Meter, InferredBudget> rates = new EnumMap<>(Meter.class);
    private final Map<Meter, Slice> slices = new EnumMap<>(Meter.class);
    private final RateGauge withCaps;
    private long throttledNanos = -1;
    private boolean sliced;

    HiddenLimits(Ledger ledger, ChargeRule rule) {
        this.ledger = ledger;
        this.rule = rule;
        double[] weights = Weights.of(Meter.TOKENS, rule);
        weights[Tally.CAP] = 1;
        weights[Tally.UNUSED_CAP] = 0;
        weights[Tally.OUTPUT] = 0;
        this.withCaps = new RateGauge(weights);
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
            Failure failure,
            List<ReportedBudget> reported,
            List<Budget> configured,
            boolean crowded,
            long now) {
        // Calls that were on their way when a 429 arrived are refused for the same reason.
        if (refused.sentNanos >= throttledNanos) {
            throttledNanos = now;
            sliced = !crowded && blameSlice(refused, failure.retryAfterNanos(), reported, now);
            gauges.values().forEach(gauge -> gauge.beginEpisode(now));
            withCaps.beginEpisode(now);
        }
        boolean known = measure(failure, configured, now);
        RateGauge.Span capped = withCaps.throttled(ledger.total(), now);
        if (known || sliced || crowded) {
            rates.clear();
        } else if (capped != null) {
            blameCaps(capped, configured, now);
        }
        return known || sliced || !rates.isEmpty();
    }

    /** If charging for output caps would give a configured limit's very rate, that is better than a measured one. */
    private void blameCaps(RateGauge.Span span, List<Budget> configured, long now) {
        for (Budget limit : configured) {
            if (limit.meter() == Meter.TOKENS && span.agreesWith(limit.perSecond())) {
                rates.clear();
                rates.put(
                        Meter.TOKENS,
                        new InferredBudget(
                                Meter.TOKENS, withCaps.weights(), limit.perSecond(), TRUSTED_SPAN_SECONDS, 0, now));
            }
        }
    }

    /** Whether a slice of some reported limit accounts for the refusal. If so, calls now keep to it. */
    private boolean blameSlice(Debit refused, long retryAfterNanos, List<ReportedBudget> reported, long now) {
        boolean blamed = false;
        for (ReportedBudget budget : reported) {
            Slice slice = sliceOf(budget, now);
            if (slice.couldRefuse(refused, retryAfterNanos, now)) {
                slices.put(budget.meter(), slice);
                blamed |= slice.throttled(refused, retryAfterNanos, now);
            }
        }
        return blamed;
    }

    boolean couldBeSliced(Debit refused, long retryAfterNanos, List<ReportedBudget> reported, long now) {
        return reported.stream().anyMatch(budget -> sliceOf(budget, now).couldRefuse(refused, retryAfterNanos, now));
    }

    /** The one in force, or else a new one. */
    private Slice sliceOf(ReportedBudget budget, long now) {
        Slice known = slices.get(budget.meter());
        return known != null && budget.isPerMinute() ? known : new Slice(budget, rule, ledger, now);
    }

    /**
     * Limits both requests and tokens to what was measured, unless the provider or a configured limit points to
     * one; the wrong one is soon outgrown. Returns whether a configured limit has that rate already.
     */
    private boolean measure(Failure failure, List<Budget> configured, long now) {
        Meter named = failure.meter();
        double leastSpanSeconds = PAUSED_SPAN_SECONDS * Math.min(1, Seconds.of(failure.retryAfterNanos()));
        rates.clear();
        boolean known = false;
        List<Meter> nearConfigured = new ArrayList<>(2);
        for (Meter meter : List.of(Meter.REQUESTS, Meter.TOKENS)) {
            RateGauge gauge = gauges.computeIfAbsent(meter, unused -> new RateGauge(Weights.of(meter, rule)));
            RateGauge.Span span = gauge.throttled(ledger.total(), now);
            if (span != null && (named == null || (named == Meter.REQUESTS) == (meter == Meter.REQUESTS))) {
                if (configured.stream()
                        .anyMatch(limit -> limit.meter() == meter && span.perSecond() >= NEAR * limit.perSecond())) {
                    nearConfigured.add(meter);
                }
                known |= configured.stream()
                        .anyMatch(limit -> limit.meter() == meter && span.agreesWith(limit.perSecond()));
                rates.put(
                        meter,
                        new InferredBudget(
                                meter, gauge.weights(), span.perSecond(), span.seconds(), leastSpanSeconds, now));
            }
        }
        if (!nearConfigured.isEmpty()) {
            rates.keySet().retainAll(nearConfigured);
        }
        return known;
    }

    /** Returns whether any limit was given up. */
    boolean expire(long now) {
        boolean expired = !rates.isEmpty() && rates.values().removeIf(rate -> rate.isOutgrown(now));
        boolean lifted = !slices.isEmpty() && slices.values().removeIf(slice -> !slice.review(now));
        return expired || lifted;
    }

    List<LearnedState.Inferred> saved() {
        return rates.values().stream().map(InferredBudget::saved).toList();
    }

    void restore(List<LearnedState.Inferred> saved, long now) {
        for (LearnedState.Inferred rate : saved) {
            double[] weights = Weights.of(rate.meter(), rule);
            rates.put(
                    rate.meter(),
                    new InferredBudget(rate.meter(), weights, rate.perSecond(), RESTORED_SPAN_SECONDS, 0, now));
        }
    }
}
