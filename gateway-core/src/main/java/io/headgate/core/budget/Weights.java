package io.headgate.core.budget;

import io.headgate.core.provider.ChargeRule;
import io.headgate.core.provider.Meter;

/** A profile's {@link ChargeRule} as a weight for each term of a {@link Tally}, and how far each may be wrong. */
final class Weights {
    private Weights() {}

    static double[] of(Meter meter, ChargeRule rule) {
        double[] weights = new double[Tally.TERMS];
        if (meter == Meter.REQUESTS) {
            weights[Tally.CALLS] = 1;
            return weights;
        }
        if (meter != Meter.OUTPUT_TOKENS) {
            weights[Tally.PROMPT] = 1;
            weights[Tally.RECOUNT] = 1;
            weights[Tally.TOOLS] = rule.chargesTools() ? 1 : 0;
            weights[Tally.CACHED] = rule.chargesCacheReads() ? 0 : -1;
        }
        if (meter != Meter.INPUT_TOKENS) {
            switch (rule.output()) {
                case FREE -> weights[Tally.OUTPUT] = meter == Meter.OUTPUT_TOKENS ? 1 : 0;
                case ACTUAL -> weights[Tally.OUTPUT] = 1;
                case CAP -> weights[Tally.CAP] = 1;
                case CAP_REFUNDED -> {
                    weights[Tally.CAP] = 1;
                    weights[Tally.UNUSED_CAP] = -1;
                }
            }
        }
        return weights;
    }

    /** The standard deviation of a weight before any header has been seen. */
    static double doubt(Meter meter, int term) {
        if (meter == Meter.REQUESTS) {
            return 0;
        }
        boolean countsInput = meter != Meter.OUTPUT_TOKENS;
        return switch (term) {
            case Tally.CALLS -> 30;
            case Tally.PROMPT -> countsInput ? 0.2 : 0;
            case Tally.TOOLS, Tally.RECOUNT, Tally.CACHED -> countsInput ? 0.4 : 0;
            // Providers that split their budgets also document them; the rules for a combined one are guesswork.
            case Tally.OUTPUT -> meter == Meter.TOKENS ? 0.55 : 0.15;
            default -> meter == Meter.TOKENS ? 0.55 : 0.005;
        };
    }
}
