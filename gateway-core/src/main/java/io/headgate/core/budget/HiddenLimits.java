package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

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

    /** The same where no other channel takes the first class meanwhile, so that the next pause is 40 s or so away. */
    private static final double LONE_SPAN_SECONDS = 20;

    /** A rate that is to stand that long starts this much lower, if its span is no longer than the next. */
    private static final double LONE_MARGIN = 0.08;

    private static final double ROUGH_SPAN_SECONDS = 3;

    /** A span of fewer calls than this is too rough to stand that long. */
    private static final double LONE_SPAN_CALLS = 12;

    /** A pause can make up half of a shorter span, so its rate may be far too low. */
    private static final double SURE_SPAN_SECONDS = 5;

    /** How much likelier a 429 is to be for tokens than for requests, and how much of the evidence so far is kept. */
    private static final double TOKEN_ODDS = 1.3;

    private static final double EVIDENCE_KEPT = 0.8;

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
    private boolean crowded;

    /** The logarithm of the odds that tokens are limited and not requests. */
    private double tokenEvidence;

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
     */
    boolean throttled(Throttle throttle, List<ReportedBudget> reported, List<Budget> configured, long now) {
        // Calls that were on their way when a 429 arrived are refused for the same reason.
        if (throttle.refused().sentNanos >= throttledNanos) {
            beginEpisode(throttle, reported, now);
        }
        boolean known = measure(throttle, configured, now);
        RateGauge.Span capped = withCaps.throttled(ledger.total(), now);
        if (known || sliced || throttle.crowded()) {
            rates.clear();
        } else if (capped != null) {
            blameCaps(capped, configured, now);
        }
        return known || sliced || !rates.isEmpty();
    }

    private void beginEpisode(Throttle throttle, List<ReportedBudget> reported, long now) {
        // What went through a cap that turns out to be none says little about the rate.
        if (crowded && !throttle.crowded() && Seconds.of(now - throttledNanos) > SURE_SPAN_SECONDS) {
            gauges.clear();
        }
        throttledNanos = now;
        crowded = throttle.crowded();
        if (crowded) {
            slices.values().removeIf(Slice::isUnconfirmed);
        }
        sliced = !crowded && blameSlice(throttle.refused(), throttle.failure().retryAfterNanos(), reported, now);
        weighMeters(throttle.refused());
        gauges.values().forEach(gauge -> gauge.beginEpisode(now));
        withCaps.beginEpisode(now);
    }

    /** A limit on tokens refuses a call with a chance that grows with its size, and one on requests does not. */
    private void weighMeters(Debit refused) {
        double[] weights = Weights.of(Meter.TOKENS, rule);
        double usual =
                ledger.total().weigh(weights) / Math.max(1, ledger.total().calls());
        double odds = (1 + refused.estimate.atSend().weigh(weights)) / (1 + usual);
        tokenEvidence = EVIDENCE_KEPT * tokenEvidence + StrictMath.log(odds * TOKEN_ODDS);
    }

    /** If charging for output caps would give a configured limit's very rate, that is better than a measured one. */
    private void blameCaps(RateGauge.Span span, List<Budget> configured, long now) {
        for (Budget limit : configured) {
            if (limit.meter() == Meter.TOKENS && span.agreesWith(limit.perSecond())) {
                rates.clear();
                rates.put(
                        Meter.TOKENS,
                        new InferredBudget(
                                Meter.TOKENS,
                                withCaps.weights(),
                                InferredBudget.Rate.known(limit.perSecond(), TRUSTED_SPAN_SECONDS),
                                now));
            }
        }
    }

    /** Whether a slice of some reported limit accounts for the refusal. If so, calls now keep to it. */
    private boolean blameSlice(Debit refused, long retryAfterNanos, List<ReportedBudget> reported, long now) {
        boolean blamed = false;
        // Budgets of one meter share a slice, which would take the same refusal again for a confirmation.
        Set<Meter> told = EnumSet.noneOf(Meter.class);
        for (ReportedBudget budget : reported) {
            Slice slice = sliceOf(budget, now);
            if (slice.couldRefuse(refused, retryAfterNanos, now) && told.add(budget.meter())) {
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
    private boolean measure(Throttle throttle, List<Budget> configured, long now) {
        Meter named = throttle.failure().meter();
        rates.clear();
        boolean known = false;
        List<Meter> nearConfigured = new ArrayList<>(2);
        for (Meter meter : List.of(Meter.REQUESTS, Meter.TOKENS)) {
            RateGauge gauge = gauges.computeIfAbsent(meter, _ -> new RateGauge(Weights.of(meter, rule)));
            RateGauge.Span span = gauge.throttled(ledger.total(), now);
            if (span != null && (named == null || (named == Meter.REQUESTS) == (meter == Meter.REQUESTS))) {
                if (configured.stream()
                        .anyMatch(limit -> limit.meter() == meter && span.perSecond() >= NEAR * limit.perSecond())) {
                    nearConfigured.add(meter);
                }
                known |= configured.stream()
                        .anyMatch(limit -> limit.meter() == meter && span.agreesWith(limit.perSecond()));
                boolean likely = named != null || (tokenEvidence >= 0) == (meter == Meter.TOKENS);
                rates.put(meter, new InferredBudget(meter, gauge.weights(), rate(span, likely, throttle), now));
            }
        }
        if (!nearConfigured.isEmpty()) {
            rates.keySet().retainAll(nearConfigured);
        }
        return known;
    }

    /** The less likely meter is soon outgrown, whatever a try costs. */
    private static InferredBudget.Rate rate(RateGauge.Span span, boolean likely, Throttle throttle) {
        double pause = Math.clamp(Seconds.of(throttle.failure().retryAfterNanos()), 0, 1);
        boolean lasting = likely && throttle.alone() && span.calls() >= LONE_SPAN_CALLS;
        double margin = lasting ? pause * LONE_MARGIN * Math.min(1, ROUGH_SPAN_SECONDS / span.seconds()) : 0;
        double trustedSeconds = pause * (lasting ? LONE_SPAN_SECONDS : likely ? PAUSED_SPAN_SECONDS : 0);
        boolean doubtful = !likely || span.seconds() < SURE_SPAN_SECONDS;
        return new InferredBudget.Rate(span.perSecond() * (1 - margin), span.seconds(), trustedSeconds, doubtful);
    }

    void raiseRates(long now) {
        rates.values().forEach(rate -> rate.raise(now));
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
                    new InferredBudget(
                            rate.meter(),
                            weights,
                            InferredBudget.Rate.known(rate.perSecond(), RESTORED_SPAN_SECONDS),
                            now));
        }
    }
}
