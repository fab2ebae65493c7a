package io.headgate.core.budget;

import java.util.Arrays;

/**
 * Amounts of each thing that a provider might charge for, in one call or summed over many. A charge rule is a weight
 * for each term. Immutable.
 */
public final class Tally {
    static final int CALLS = 0;
    /** The prompt at four bytes a token, without {@link #TOOLS}. */
    static final int PROMPT = 1;

    static final int TOOLS = 2;
    static final int CAP = 3;
    /** The provider's count of the prompt, less ours. */
    static final int RECOUNT = 4;

    static final int OUTPUT = 5;
    static final int UNUSED_CAP = 6;
    static final int CACHED = 7;
    static final int TERMS = 8;

    static final Tally ZERO = new Tally(new double[TERMS]);

    private final double[] amounts;

    private Tally(double[] amounts) {
        this.amounts = amounts;
    }

    static Tally of(double[] amounts) {
        return new Tally(Arrays.copyOf(amounts, TERMS));
    }

    /** What is known when a call is sent. */
    static Tally atSend(double prompt, double tools, double cap, double recount) {
        return new Tally(new double[] {1, prompt, tools, cap, recount, 0, 0, 0});
    }

    /** What is known only when it ends. */
    static Tally atEnd(double recount, double output, double unusedCap, double cached) {
        return new Tally(new double[] {0, 0, 0, 0, recount, output, unusedCap, cached});
    }

    double get(int term) {
        return amounts[term];
    }

    Tally plus(Tally other) {
        double[] sum = new double[TERMS];
        for (int term = 0; term < TERMS; term++) {
            sum[term] = amounts[term] + other.amounts[term];
        }
        return new Tally(sum);
    }

    Tally minus(Tally other) {
        double[] difference = new double[TERMS];
        for (int term = 0; term < TERMS; term++) {
            difference[term] = amounts[term] - other.amounts[term];
        }
        return new Tally(difference);
    }

    Tally negated() {
        double[] negated = new double[TERMS];
        for (int term = 0; term < TERMS; term++) {
            negated[term] = -amounts[term];
        }
        return new Tally(negated);
    }

    /** The charge under a rule whose weights are the first {@link #TERMS} of {@code weights}. */
    double weigh(double[] weights) {
        double charge = 0;
        for (int term = 0; term < TERMS; term++) {
            charge += amounts[term] * weights[term];
        }
        return charge;
    }
}
