package io.headgate.core.budget;

import java.util.Arrays;

/**
 * Amounts of each thing that a provider might charge for, in one call or summed over many. A charge rule is a weight
 * for each term, and the constants give their order.
 *
 * @param prompt the prompt at four bytes a token, without {@code tools}
 * @param recount the provider's count of the prompt, less ours
 */
public record Tally(
        double calls,
        double prompt,
        double tools,
        double cap,
        double recount,
        double output,
        double unusedCap,
        double cached) {
    static final int CALLS = 0;
    static final int PROMPT = 1;
    static final int TOOLS = 2;
    static final int CAP = 3;
    static final int RECOUNT = 4;
    static final int OUTPUT = 5;
    static final int UNUSED_CAP = 6;
    static final int CACHED = 7;
    static final int TERMS = 8;

    static final Tally ZERO = of(new double[TERMS]);

    static Tally of(double[] amounts) {
        double[] terms = Arrays.copyOf(amounts, TERMS);
        return new Tally(
                terms[CALLS],
                terms[PROMPT],
                terms[TOOLS],
                terms[CAP],
                terms[RECOUNT],
                terms[OUTPUT],
                terms[UNUSED_CAP],
                terms[CACHED]);
    }

    /** What is known when a call is sent. */
    static Tally atSend(double prompt, double tools, double cap, double recount) {
        return new Tally(1, prompt, tools, cap, recount, 0, 0, 0);
    }

    /** What is known only when it ends. */
    static Tally atEnd(double recount, double output, double unusedCap, double cached) {
        return new Tally(0, 0, 0, 0, recount, output, unusedCap, cached);
    }

    double[] terms() {
        return new double[] {calls, prompt, tools, cap, recount, output, unusedCap, cached};
    }

    Tally plus(Tally other) {
        return plus(1, other);
    }

    Tally minus(Tally other) {
        return plus(-1, other);
    }

    Tally negated() {
        return ZERO.minus(this);
    }

    private Tally plus(double times, Tally other) {
        return new Tally(
                calls + times * other.calls,
                prompt + times * other.prompt,
                tools + times * other.tools,
                cap + times * other.cap,
                recount + times * other.recount,
                output + times * other.output,
                unusedCap + times * other.unusedCap,
                cached + times * other.cached);
    }

    /** The charge under a rule whose weights are the first {@link #TERMS} of {@code weights}. */
    double weigh(double[] weights) {
        return calls * weights[CALLS]
                + prompt * weights[PROMPT]
                + tools * weights[TOOLS]
                + cap * weights[CAP]
                + recount * weights[RECOUNT]
                + output * weights[OUTPUT]
                + unusedCap * weights[UNUSED_CAP]
                + cached * weights[CACHED];
    }
}
