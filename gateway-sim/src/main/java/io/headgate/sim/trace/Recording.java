package io.headgate.sim.trace;

import io.headgate.core.provider.Api;
import io.headgate.sim.provider.Work;
import io.headgate.sim.traffic.SimCall;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects recorded calls, in any order. A call's client, class or model is empty when the record does not name it.
 */
public final class Recording {
    /** Each call takes about 250 bytes of heap until the report is written. */
    public static final int MAX_CALLS = 2_000_000;

    private static final Duration MAX_LENGTH = Duration.ofDays(366);

    private final List<SimCall> calls = new ArrayList<>();
    private @Nullable Instant origin;

    /** Throws {@link IllegalArgumentException} when the call is one too many, or implausibly far from the first. */
    public void add(Instant time, String client, String priorityClass, Api api, String model, Work work) {
        if (origin == null) {
            origin = time;
        }
        Duration offset = Duration.between(origin, time);
        if (offset.abs().compareTo(MAX_LENGTH) > 0) {
            throw new IllegalArgumentException("the time " + time + " is more than a year from the first, " + origin);
        }
        if (calls.size() == MAX_CALLS) {
            throw new IllegalArgumentException("more than " + MAX_CALLS + " calls; replay a shorter period");
        }
        calls.add(new SimCall(
                offset.toNanos(), client.intern(), priorityClass.intern(), api, model.intern(), work, SimCall.PATIENT));
    }

    /** In order of arrival, the first at time zero. */
    public List<SimCall> calls() {
        calls.sort(Comparator.comparingLong(SimCall::atNanos));
        return calls.stream()
                .map(call -> call.at(call.atNanos() - calls.getFirst().atNanos()))
                .toList();
    }
}
