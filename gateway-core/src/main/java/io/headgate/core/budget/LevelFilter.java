package io.headgate.core.budget;

import io.headgate.core.provider.Meter;

/**
 * A Kalman filter over one budget. Its state is the charge rule's weights, the level at the last sample, and the rate
 * at which others use the budget. The package documentation derives it. The scheduler's lock owns it.
 */
final class LevelFilter {
    private static final int LEVEL = Tally.TERMS;
    private static final int OTHERS = LEVEL + 1;
    private static final int STATES = OTHERS + 1;

    /** Standard deviations of the others' use, as shares of the limit's rate: at first, and its change in a second. */
    private static final double OTHERS_DOUBT = 0.2;

    private static final double OTHERS_DRIFT = 0.02;

    /** Something is always left to try, or the others' leaving would never be seen. */
    private static final double MAX_OTHERS = 0.9;

    /** A prompt that is mostly read from a cache can be this cheap; a free one would let any burst through. */
    private static final double LEAST_PROMPT_WEIGHT = 0.05;

    /**
     * The samples of a burst come in any order, which can look like free prompts. So the least that a prompt may weigh
     * starts at this share of what was expected, and follows a share of what is learned by a small step for each burst.
     */
    private static final double FIRST_PROMPT_SHARE = 0.85;

    private static final double SURE_PROMPT_SHARE = 0.7;
    private static final double PROMPT_WEIGHT_FALL = 0.05;
    private static final double BURST_SECONDS = 0.05;

    /** No provider pays for a cap, but a bound at zero would turn noise into a charge. */
    private static final double LEAST_CAP_WEIGHT = -0.1;

    /** The share of a weight's first doubt that comes back with each call, so that a changed rule is followed. */
    private static final double WEIGHT_DRIFT = 0.003;

    /** Noise may be a wrong rule in disguise, so the more there is, the faster the weights' doubt comes back. */
    private static final double NOISE_TO_DRIFT = 0.01;

    /** However sure the filter is of the rule, this share of all that was sent since the last sample is in doubt. */
    private static final double LEAST_DOUBT = 0.04;

    private static final double FIRST_NOISE = 0.01;
    private static final double MIN_NOISE = 1e-4;
    private static final double MAX_NOISE = 1;
    private static final double NOISE_MEMORY_SAMPLES = 12;

    /** A miss of more standard deviations than this is a jump in the level, and says little about the rule. */
    private static final double JUMP = 4;

    private final Meter meter;
    private final double[] mean = new double[STATES];
    private final double[][] covariance = new double[STATES][STATES];
    private final double[] slope = new double[STATES];
    private final double[] spread = new double[STATES];

    private long anchorNanos;
    private Tally anchorTotal = Tally.ZERO;
    private double limitPerSecond;
    private double typicalCharge;
    private double leastPromptWeight;

    /** The variance of what the rule leaves unexplained in a call's charge, relative to the charge squared. */
    private double noise = FIRST_NOISE;

    /** {@code trust}, from 0 to 1, is how much of the usual doubt about {@code weights} is already settled. */
    LevelFilter(Meter meter, double[] weights, double trust, double typicalCharge) {
        this.meter = meter;
        this.typicalCharge = typicalCharge;
        this.leastPromptWeight = FIRST_PROMPT_SHARE * weights[Tally.PROMPT];
        for (int term = 0; term < Tally.TERMS; term++) {
            mean[term] = weights[term];
            covariance[term][term] = square(Weights.doubt(meter, term) * (1 - trust));
        }
    }

    long anchorNanos() {
        return anchorNanos;
    }

    double noise() {
        return noise;
    }

    double typicalCharge() {
        return typicalCharge;
    }

    double weight(int term) {
        return mean[term];
    }

    double othersPerSecond() {
        return mean[OTHERS];
    }

    double charge(Tally tally) {
        return tally.weigh(mean);
    }

    /** The level if the budget had no capacity to stop at. */
    double level(Tally total, double refillPerSecond, long now) {
        return mean[LEVEL] + (refillPerSecond - mean[OTHERS]) * Seconds.of(now - anchorNanos) - chargedSince(total);
    }

    double callsSince(Tally total) {
        return total.calls() - anchorTotal.calls();
    }

    double chargedSince(Tally total) {
        return charge(total) - charge(anchorTotal);
    }

    /** The standard deviation of {@link #level} once the ledger has reached {@code total}. */
    double doubt(Tally total, long now) {
        return Math.sqrt(
                project(total, now) + noise * exposure(total, now) + square(LEAST_DOUBT * chargedSince(total)));
    }

    /** A new limit: what others take is in doubt again. */
    void setLimitPerSecond(double perSecond) {
        limitPerSecond = perSecond;
        reset(OTHERS, Math.min(mean[OTHERS], MAX_OTHERS * perSecond), square(OTHERS_DOUBT * perSecond));
    }

    /** Takes the level from {@code sample} and learns nothing, for when the time since the last one is not linear. */
    void anchor(Sample sample) {
        reset(LEVEL, sample.remaining(), sample.variance());
        anchorNanos = sample.nanos();
        anchorTotal = sample.total();
    }

    /** A call counted in the anchor's total turned out not to be charged. */
    void retract(Tally refund) {
        anchorTotal = anchorTotal.plus(refund);
    }

    void learn(Sample sample, double refillPerSecond) {
        double calls = callsSince(sample.total());
        if (calls > 0) {
            double each = Math.max(1, Math.abs(chargedSince(sample.total())) / calls);
            typicalCharge += (each - typicalCharge) / NOISE_MEMORY_SAMPLES;
        }
        double exposure = exposure(sample.total(), sample.nanos());
        followPromptWeight(Seconds.of(sample.nanos() - anchorNanos));
        predict(sample, refillPerSecond, calls);
        double modelVariance = covariance[LEVEL][LEVEL] + sample.variance();
        covariance[LEVEL][LEVEL] += noise * exposure / 2;
        double sampleVariance = sample.variance() + noise * exposure / 2;

        double miss = sample.remaining() - mean[LEVEL];
        double surprise = square(miss) / (modelVariance + noise * exposure);
        noise *= 1 + (Math.min(surprise, JUMP * JUMP) - 1) / NOISE_MEMORY_SAMPLES;
        noise = Math.clamp(noise, MIN_NOISE, MAX_NOISE);
        if (surprise > JUMP * JUMP) {
            covariance[LEVEL][LEVEL] += square(miss);
        }
        correct(miss, sampleVariance);
    }

    private void followPromptWeight(double seconds) {
        double fall = PROMPT_WEIGHT_FALL * Math.min(1, seconds / BURST_SECONDS);
        double followed = Math.min(leastPromptWeight * (1 + fall), SURE_PROMPT_SHARE * mean[Tally.PROMPT]);
        leastPromptWeight = Math.max(LEAST_PROMPT_WEIGHT, Math.max(leastPromptWeight * (1 - fall), followed));
    }

    /** Moves the level and its covariances forward to the sample. */
    private void predict(Sample sample, double refillPerSecond, double calls) {
        double variance = project(sample.total(), sample.nanos());
        mean[LEVEL] = level(sample.total(), refillPerSecond, sample.nanos());
        for (int state = 0; state < STATES; state++) {
            covariance[LEVEL][state] = spread[state];
            covariance[state][LEVEL] = spread[state];
        }
        covariance[LEVEL][LEVEL] = variance;
        drift(
                OTHERS,
                square(OTHERS_DRIFT * limitPerSecond) * Seconds.of(sample.nanos() - anchorNanos),
                OTHERS_DOUBT * limitPerSecond);
        for (int term = 0; term < Tally.TERMS; term++) {
            double doubt = Weights.doubt(meter, term);
            drift(term, square(doubt) * (square(WEIGHT_DRIFT) + NOISE_TO_DRIFT * noise) * Math.max(0, calls), doubt);
        }
        anchorNanos = sample.nanos();
        anchorTotal = sample.total();
    }

    private void drift(int state, double variance, double firstDoubt) {
        covariance[state][state] += Math.max(0, Math.min(variance, square(firstDoubt) - covariance[state][state]));
    }

    private void correct(double miss, double sampleVariance) {
        double missVariance = covariance[LEVEL][LEVEL] + sampleVariance;
        System.arraycopy(covariance[LEVEL], 0, spread, 0, STATES);
        for (int row = 0; row < STATES; row++) {
            double gain = spread[row] / missVariance;
            mean[row] += gain * miss;
            for (int column = 0; column < STATES; column++) {
                covariance[row][column] -= gain * spread[column];
            }
        }
        keepWithin(OTHERS, -limitPerSecond / 4, MAX_OTHERS * limitPerSecond);
        keepWithin(Tally.CAP, LEAST_CAP_WEIGHT, Double.MAX_VALUE);
        if (meter != Meter.REQUESTS && meter != Meter.OUTPUT_TOKENS) {
            keepWithin(Tally.PROMPT, leastPromptWeight, Double.MAX_VALUE);
        }
        // Samples from short calls cannot tell a cap charged on arrival from one charged at the end.
        keepWithin(Tally.UNUSED_CAP, -Double.MAX_VALUE, 0);
        // Each bound moves the others, and this one must hold, or it would cancel the prompt's.
        mean[Tally.CAP] = Math.max(LEAST_CAP_WEIGHT, mean[Tally.CAP]);
    }

    /** Moves the other states along by their covariance with this one, so that they still agree with the samples. */
    private void keepWithin(int state, double least, double most) {
        double shift = Math.max(least, Math.min(most, mean[state])) - mean[state];
        if (shift != 0 && covariance[state][state] > 0) {
            for (int other = 0; other < STATES; other++) {
                mean[other] += shift * covariance[other][state] / covariance[state][state];
            }
        }
    }

    /** The variance of the level at a later point; leaves its covariance with each state in {@link #spread}. */
    private double project(Tally total, long nanos) {
        System.arraycopy(anchorTotal.minus(total).terms(), 0, slope, 0, Tally.TERMS);
        slope[LEVEL] = 1;
        slope[OTHERS] = -Seconds.of(nanos - anchorNanos);
        double variance = 0;
        for (int row = 0; row < STATES; row++) {
            double sum = 0;
            for (int column = 0; column < STATES; column++) {
                sum += covariance[row][column] * slope[column];
            }
            spread[row] = sum;
            variance += slope[row] * sum;
        }
        return Math.max(0, variance);
    }

    /** The sum of squared charges since the anchor, ours and the others', which is what {@link #noise} scales. */
    private double exposure(Tally total, long nanos) {
        double others = Math.max(0, mean[OTHERS]) * Seconds.of(nanos - anchorNanos);
        return typicalCharge * (Math.abs(chargedSince(total)) + others + typicalCharge / 2);
    }

    private void reset(int state, double value, double variance) {
        for (int other = 0; other < STATES; other++) {
            covariance[state][other] = 0;
            covariance[other][state] = 0;
        }
        mean[state] = value;
        covariance[state][state] = variance;
    }

    private static double square(double value) {
        return value * value;
    }
}
