package io.headgate.core.budget;

import org.jspecify.annotations.Nullable;

/**
 * Measures a hidden bucket's refill. A 429 says that the bucket is about empty, so what the provider accepted between
 * two of them is what it refilled, give or take a call. The scheduler's lock owns it.
 */
final class RateGauge {
    /** Fewer calls than this between 429s say more about chance than about a rate. */
    private static final int MIN_CALLS = 6;

    /** How many average calls the level may be above empty at a 429. */
    private static final double SLACK_CALLS = 4;

    /** Over a longer gap the bucket may have filled, and lost refill. */
    private static final double MAX_GAP_SECONDS = 75;

    private static final double MAX_SPAN_SECONDS = 180;

    private record Mark(long nanos, Tally total) {}

    /** What was accepted between two 429s. */
    record Span(double seconds, double calls, double charge) {
        double perSecond() {
            return charge / seconds;
        }

        boolean agreesWith(double perSecond) {
            return Math.abs(charge - perSecond * seconds) <= SLACK_CALLS * charge / calls;
        }
    }

    private final double[] weights;
    private @Nullable Mark first;
    private @Nullable Mark previous;
    private @Nullable Mark last;

    RateGauge(double[] weights) {
        this.weights = weights;
    }

    double[] weights() {
        return weights;
    }

    /** Begins a new run of 429s. */
    void beginEpisode(long now) {
        boolean continues = last != null && Seconds.of(now - last.nanos) <= MAX_GAP_SECONDS;
        first = continues ? start() : null;
        previous = continues ? last : null;
    }

    /** Takes in a 429 and the ledger's total after it. Returns the longest span up to it that had one steady rate. */
    @Nullable
    Span throttled(Tally total, long now) {
        last = new Mark(now, total);
        return span(start(), last);
    }

    private @Nullable Mark start() {
        Span earlier = span(first, previous);
        Span latest = span(previous, last);
        boolean changed = earlier != null
                && latest != null
                && (earlier.seconds > MAX_SPAN_SECONDS || !latest.agreesWith(earlier.perSecond()));
        return changed ? previous : first != null ? first : last;
    }

    private @Nullable Span span(@Nullable Mark from, @Nullable Mark to) {
        if (from == null || to == null) {
            return null;
        }
        double calls = to.total.calls() - from.total.calls();
        double charge = to.total.weigh(weights) - from.total.weigh(weights);
        return calls < MIN_CALLS || charge <= 0 || to.nanos <= from.nanos
                ? null
                : new Span(Seconds.of(to.nanos - from.nanos), calls, charge);
    }
}
