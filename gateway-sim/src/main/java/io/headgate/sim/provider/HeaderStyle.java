package io.headgate.sim.provider;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.call.Label;
import io.headgate.core.provider.Meter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** How a provider reports its limits. */
public enum HeaderStyle {
    /** Exact figures, and the time until the budget is full as a Go duration. */
    OPENAI {
        @Override
        void describe(List<Allowance> allowances, long epochMillis, Map<String, String> headers) {
            for (Allowance allowance : allowances) {
                String budget = budgetName(allowance);
                headers.put("x-ratelimit-limit-" + budget, Long.toString((long) allowance.limit));
                headers.put("x-ratelimit-remaining-" + budget, Long.toString(remaining(allowance)));
                headers.put("x-ratelimit-reset-" + budget, goDuration(allowance.resetNanos()));
            }
        }
    },

    /** Tokens rounded to thousands, resets as timestamps in whole seconds, and the sum of input and output. */
    ANTHROPIC {
        @Override
        void describe(List<Allowance> allowances, long epochMillis, Map<String, String> headers) {
            long sumOfLimits = 0;
            long sumRemaining = 0;
            long lastReset = 0;
            for (Allowance allowance : allowances) {
                long limit = (long) allowance.limit;
                long remaining = remaining(allowance);
                long reset = epochMillis + NANOSECONDS.toMillis(allowance.resetNanos());
                if (allowance.quota.meter() != Meter.REQUESTS) {
                    remaining = (remaining + 500) / 1000 * 1000;
                    sumOfLimits += limit;
                    sumRemaining += remaining;
                    lastReset = Math.max(lastReset, reset);
                }
                put(headers, budgetName(allowance), limit, remaining, reset);
            }
            if (sumOfLimits > 0) {
                put(headers, "tokens", sumOfLimits, sumRemaining, lastReset);
            }
        }

        private void put(Map<String, String> headers, String budget, long limit, long remaining, long resetMillis) {
            String prefix = "anthropic-ratelimit-" + budget;
            headers.put(prefix + "-limit", Long.toString(limit));
            headers.put(prefix + "-remaining", Long.toString(remaining));
            headers.put(
                    prefix + "-reset", Instant.ofEpochSecond(resetMillis / 1000).toString());
        }
    },

    NONE {
        @Override
        void describe(List<Allowance> allowances, long epochMillis, Map<String, String> headers) {}
    };

    abstract void describe(List<Allowance> allowances, long epochMillis, Map<String, String> headers);

    /** Such as 534ms, 8.64s or 6m0s. */
    static String goDuration(long nanos) {
        long millis = (nanos + 999_999) / 1_000_000;
        if (millis > 0 && millis < 1000) {
            return millis + "ms";
        }
        String seconds =
                BigDecimal.valueOf(millis % 60_000, 3).stripTrailingZeros().toPlainString() + "s";
        long minutes = millis / 60_000;
        if (minutes == 0) {
            return seconds;
        }
        return (minutes < 60 ? "" : minutes / 60 + "h") + minutes % 60 + "m" + seconds;
    }

    static String budgetName(Allowance allowance) {
        return Label.of(allowance.quota.meter()).replace('_', '-');
    }

    /** Debt is not shown. */
    private static long remaining(Allowance allowance) {
        return (long) Math.max(0, allowance.left);
    }
}
