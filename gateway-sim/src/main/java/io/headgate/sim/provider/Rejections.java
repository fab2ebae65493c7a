package io.headgate.sim.provider;

import java.util.Map;

/** A provider's error replies, worded as the real ones are, since gateways read the wording. */
final class Rejections {
    private final boolean anthropic;
    private final boolean hints;
    private final boolean coarseHints;

    Rejections(ProviderSpec spec) {
        anthropic = spec.headerStyle == HeaderStyle.ANTHROPIC;
        hints = spec.hints;
        coarseHints = spec.coarseHints;
    }

    Answer outage() {
        return new Answer.Rejected(503, Map.of(), "server_error", "", "The service is temporarily down.");
    }

    Answer serverError() {
        return new Answer.Rejected(500, Map.of(), "server_error", "", "The server had an error with your request.");
    }

    Answer tooManyRequests(Map<String, String> headers) {
        if (coarseHints) {
            headers.putIfAbsent("retry-after", "1");
        }
        return throttled(headers, "rate_limit_error", "Too many requests.");
    }

    Answer tooLarge(Map<String, String> headers, Allowance allowance, long cost) {
        return throttled(
                headers,
                HeaderStyle.budgetName(allowance),
                "Request too large for this model on " + allowance.quota.label() + ": Limit " + (long) allowance.limit
                        + ", Requested " + cost + ".");
    }

    Answer overQuota(Map<String, String> headers, Allowance allowance, long cost, long waitNanos) {
        if (!hints) {
            return tooManyRequests(headers);
        }
        long waitMillis = (waitNanos + 999_999) / 1_000_000;
        headers.put("retry-after", Long.toString((waitMillis + 999) / 1000));
        if (coarseHints) {
            return tooManyRequests(headers);
        }
        if (anthropic) {
            return throttled(headers, "", "This request would exceed your organization's rate limit.");
        }
        headers.put("retry-after-ms", Long.toString(waitMillis));
        // A provider that hides a limit does not give it away in the message.
        boolean shown = headers.containsKey("x-ratelimit-limit-" + HeaderStyle.budgetName(allowance))
                && !allowance.quota.slice();
        if (!shown) {
            return tooManyRequests(headers);
        }
        return throttled(
                headers,
                HeaderStyle.budgetName(allowance),
                "Rate limit reached for this model on " + allowance.quota.label() + ": Limit " + (long) allowance.limit
                        + ", Used " + (long) (allowance.limit - allowance.left) + ", Requested " + cost
                        + ". Please try again in " + HeaderStyle.goDuration(waitNanos) + ".");
    }

    private Answer throttled(Map<String, String> headers, String type, String message) {
        return anthropic
                ? new Answer.Rejected(429, headers, "rate_limit_error", "", message)
                : new Answer.Rejected(429, headers, type, "rate_limit_exceeded", message);
    }
}
