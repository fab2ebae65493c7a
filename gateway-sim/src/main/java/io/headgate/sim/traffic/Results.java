package io.headgate.sim.traffic;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Figures over a set of calls. A share of no calls is NaN, which meets no target. */
public record Results(List<CallResult> all) {
    public Results where(Predicate<CallResult> test) {
        return new Results(all.stream().filter(test).toList());
    }

    public Results ofClass(String priorityClass) {
        return where(result -> result.call().priorityClass().equals(priorityClass));
    }

    public Results arrivedBetween(long fromNanos, long toNanos) {
        return where(
                result -> result.call().atNanos() >= fromNanos && result.call().atNanos() < toNanos);
    }

    public Results served() {
        return where(CallResult::served);
    }

    public int count() {
        return all.size();
    }

    public double servedShare() {
        return (double) served().count() / count();
    }

    public double onTimeShare() {
        return (double) where(CallResult::onTime).count() / count();
    }

    public long promptTokens() {
        return all.stream()
                .mapToLong(result -> result.call().work().promptTokens())
                .sum();
    }

    /** A quantile, from 0 to 1, of the time added to the calls that were served; NaN when none was. */
    public double addedSeconds(double quantile) {
        long[] added =
                served().all.stream().mapToLong(CallResult::addedNanos).sorted().toArray();
        return added.length == 0 ? Double.NaN : added[Math.max(0, (int) Math.ceil(quantile * added.length) - 1)] / 1e9;
    }

    /** How many calls were not served, by the reason for their last try's failure. */
    public Map<String, Integer> failures() {
        Map<String, Integer> byReason = new TreeMap<>();
        for (CallResult result : all) {
            if (result.lastReply() instanceof Reply.Failed failed) {
                byReason.merge(failed.reason(), 1, Integer::sum);
            }
        }
        return byReason;
    }
}
