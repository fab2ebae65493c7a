package io.headgate.core.budget;

import io.headgate.core.provider.Reading;
import java.util.Arrays;

/**
 * What is left of a sliding window: its limit, less what the ledger shows within it, less what others have used. Its
 * level hardly moves under load, which gives a {@link LevelFilter} nothing to learn from, so the charge rule is only
 * scaled to what the headers show as used. The scheduler's lock owns it.
 */
final class SlidingLevel implements SlidingWindow {
    /** How long a call may take to reach the provider. */
    private static final long ARRIVAL_NANOS = Seconds.toNanos(0.04);

    /** The standard deviation of the change in what others hold, in a second, as a share of a second's refill. */
    private static final double FOREIGN_DRIFT = 0.5;

    /** The share of the limit that is held back for doubt. */
    private static final double MARGIN = 0.01;

    private static final double MISFIT_GAIN = 0.1;
    private static final double SCALE_GAIN = 0.03;
    private static final double LEAST_SCALE = 0.1;
    private static final double MOST_SCALE = 5;

    /** With less of the limit used than this, what others use would swamp the scale. */
    private static final double LEAST_SHARE_TO_SCALE = 0.2;

    private final Ledger ledger;
    private final double[] weights;
    private final double limit;
    private final double lengthSeconds;
    private final long lengthNanos;

    /** From then on, the ledger knows all that this gateway has in the window. */
    private final long completeNanos;

    private double scale = 1;

    /** One for each {@link Sampling}, and the one that foretells the headers best. */
    private final Foreign[] candidates;

    private Foreign foreign;

    /** What the headers show beyond the ledger's count. It is taken to be evenly spread over the window. */
    private final class Foreign {
        final Sampling sampling;
        double amount;
        double variance = limit * limit;
        double misfit;
        long nanos = -1;

        Foreign(Sampling sampling) {
            this.sampling = sampling;
        }

        double at(long time) {
            return amount * Math.max(0, 1 - (double) Math.max(0, time - nanos) / lengthNanos);
        }

        void learn(Sample sample) {
            double expected = at(sample.nanos());
            double miss = limit - sample.remaining() - own(sample.total(), sample.nanos()) - expected;
            // Charges that were due back at about that moment may or may not have been.
            double due = own(sample.total(), sample.nanos()) - own(sample.total(), sample.nanos() + 2 * ARRIVAL_NANOS);
            double drift = FOREIGN_DRIFT * limit / Seconds.of(lengthNanos);
            variance += nanos < 0 ? 0 : drift * drift * Seconds.of(sample.nanos() - nanos);
            double gain = variance / (variance + sample.variance() + due * due);
            misfit += nanos < 0 ? 0 : MISFIT_GAIN * (gain * Math.abs(miss) - misfit);
            amount = Math.max(0, expected + gain * miss);
            variance *= 1 - gain;
            nanos = sample.nanos();
        }
    }

    SlidingLevel(Ledger ledger, double[] weights, double limit, double seconds, long now) {
        this.ledger = ledger;
        this.weights = weights;
        this.limit = limit;
        this.lengthSeconds = seconds;
        this.lengthNanos = Seconds.toNanos(seconds) + ARRIVAL_NANOS;
        this.completeNanos = now + lengthNanos;
        this.candidates = Arrays.stream(Sampling.values()).map(Foreign::new).toArray(Foreign[]::new);
        this.foreign = candidates[0];
    }

    double charge(Tally tally) {
        return scale * tally.weigh(weights);
    }

    double level(long now) {
        return limit - own(ledger.total(), now) - foreign.at(now);
    }

    /** What is missing beyond our count is put down to others. */
    void lowerTo(double level, long now) {
        double excess = Math.max(0, level(now) - level);
        foreign.amount = foreign.at(now) + excess;
        foreign.nanos = now;
    }

    /** Takes the level at {@code nanos} from another replica or an earlier process. */
    void assume(double level, long nanos) {
        for (Foreign candidate : candidates) {
            candidate.amount = Math.max(0, limit - own(ledger.total(), nanos) - level);
            candidate.nanos = nanos;
        }
    }

    @Override
    public double seconds() {
        return lengthSeconds;
    }

    /** What was in the window before this gateway came is all back by the time that the ledger is complete. */
    @Override
    public double refillWithin(double seconds, long now) {
        long nanos = Seconds.toNanos(seconds);
        double foreignShare = Math.min(1, (double) nanos / (now < completeNanos ? completeNanos - now : lengthNanos));
        return own(ledger.total(), now) - own(ledger.total(), now + nanos) + foreign.at(now) * foreignShare;
    }

    /** The first time at which enough of our own charges, or of the others', will be back to leave {@code needed}. */
    long readyAt(double needed, long now) {
        double missing = needed + MARGIN * (limit - needed) - level(now);
        if (missing <= 0) {
            return now;
        }
        long own = ledger.whenCharged(now - lengthNanos, weights, missing / scale, now) + lengthNanos;
        long others = foreign.at(now) < missing ? own : now + (long) (lengthNanos * missing / foreign.amount);
        return Math.max(now + Refill.MIN_WAIT_NANOS, Math.min(own, others));
    }

    void observe(Reading reading, Debit debit, long now) {
        for (Foreign candidate : candidates) {
            Sample sample = candidate.sampling.place(reading, debit, ledger, now);
            if (sample.nanos() >= candidate.nanos) {
                if (candidate == foreign) {
                    rescale(sample);
                }
                candidate.learn(sample);
            }
        }
        for (Foreign candidate : candidates) {
            foreign = candidate.misfit < foreign.misfit ? candidate : foreign;
        }
    }

    /** What others use is in time put down to our own calls too, which errs on the safe side for a burst. */
    private void rescale(Sample sample) {
        double own = own(sample.total(), sample.nanos());
        if (sample.nanos() > completeNanos && own > LEAST_SHARE_TO_SCALE * limit) {
            double ratio = 1 + SCALE_GAIN * ((limit - sample.remaining()) / own - 1);
            double rescaled = Math.clamp(scale * ratio, LEAST_SCALE, MOST_SCALE);
            for (Foreign candidate : candidates) {
                candidate.amount = Math.max(0, candidate.amount - own * (rescaled / scale - 1));
            }
            scale = rescaled;
        }
    }

    private double own(Tally total, long nanos) {
        return charge(total.minus(ledger.totalAt(nanos - lengthNanos)));
    }
}
