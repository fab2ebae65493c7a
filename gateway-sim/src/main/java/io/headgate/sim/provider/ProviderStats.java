package io.headgate.sim.provider;

import java.util.Map;
import java.util.TreeMap;

/**
 * A provider's running totals.
 *
 * @param throttled calls answered 429
 * @param failed calls answered 5xx or dropped
 * @param consumption by limit, such as "tokens per min" or "concurrency"
 */
public record ProviderStats(
        long calls, long throttled, long failed, int inFlight, int peakInFlight, Map<String, Consumption> consumption) {
    public static final ProviderStats NONE = new ProviderStats(0, 0, 0, 0, 0, Map.of());

    /** The totals of two providers. Limits of one kind are added up. */
    public ProviderStats plus(ProviderStats other) {
        Map<String, Consumption> sum = new TreeMap<>(consumption);
        other.consumption.forEach((limit, more) -> sum.merge(limit, more, Consumption::plus));
        return new ProviderStats(
                calls + other.calls,
                throttled + other.throttled,
                failed + other.failed,
                inFlight + other.inFlight,
                peakInFlight + other.peakInFlight,
                sum);
    }

    /** What happened since {@code earlier}. The in-flight figures stay as they are. */
    public ProviderStats since(ProviderStats earlier) {
        Map<String, Consumption> difference = new TreeMap<>(consumption);
        earlier.consumption.forEach((limit, before) -> difference.merge(limit, before, Consumption::minus));
        return new ProviderStats(
                calls - earlier.calls,
                throttled - earlier.throttled,
                failed - earlier.failed,
                inFlight,
                peakInFlight,
                difference);
    }

    public double throttledShare() {
        return calls == 0 ? 0 : (double) throttled / calls;
    }

    /** The share used of the limit that was used most. */
    public double quotaUsed() {
        return consumption.values().stream()
                .mapToDouble(Consumption::share)
                .max()
                .orElse(0);
    }
}
