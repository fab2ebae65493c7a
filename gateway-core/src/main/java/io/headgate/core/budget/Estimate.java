package io.headgate.core.budget;

import io.headgate.core.call.Usage;

/**
 * What a call is expected to use, before any provider's charge rule.
 *
 * @param output the tokens that it will probably generate
 * @param cautiousOutput the same, or up to its whole cap while there is no history to go by
 * @param cachedInput the most of the prompt that the provider's cache is likely to hold
 * @param usesTokens false for a call that only a request budget counts
 */
public record Estimate(Tally atSend, double output, double cautiousOutput, double cachedInput, boolean usesTokens) {
    static final Estimate REQUEST_ONLY = new Estimate(Tally.atSend(0, 0, 0, 0), 0, 0, 0, false);

    /** The whole prompt, as the provider will probably count it. */
    public double input() {
        return atSend.prompt() + atSend.tools() + atSend.recount();
    }

    /** The prompt with the benefit of the doubt, since a call that is refused for good teaches nothing. */
    public double leastInput() {
        return input() - Math.max(0, atSend.recount());
    }

    /** As {@link #atSend}, with the same benefit, and with what the cache will probably hold. */
    Tally least() {
        return atSend.plus(Tally.atEnd(leastInput() - input(), 0, 0, Math.min(cachedInput, leastInput())));
    }

    /** The call's output cap, or its expected output when it has none. */
    double cap() {
        return atSend.cap();
    }

    Tally likelySettlement() {
        return Tally.atEnd(0, output, Math.max(0, cap() - output), 0);
    }

    /** What {@code usage} adds to what was tallied when the call was sent. */
    Tally settlement(Usage usage) {
        if (!usesTokens) {
            return Tally.ZERO;
        }
        double recount = usage.estimated() || usage.inputTokens() == 0 ? 0 : usage.inputTokens() - input();
        double unusedCap = Math.max(0, cap() - usage.outputTokens());
        return Tally.atEnd(recount, (double) usage.outputTokens(), unusedCap, (double) usage.cachedTokens());
    }
}
