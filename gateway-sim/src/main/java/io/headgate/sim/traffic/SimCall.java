package io.headgate.sim.traffic;

import io.headgate.core.provider.Api;
import io.headgate.sim.provider.Work;

/**
 * One call that an application makes, however often its SDK then tries.
 *
 * @param atNanos from the start of the run
 * @param patienceNanos how long the caller waits for one try to end before it gives up for good
 */
public record SimCall(
        long atNanos, String client, String priorityClass, Api api, String model, Work work, long patienceNanos) {
    public static final long PATIENT = Long.MAX_VALUE;

    public SimCall at(long nanos) {
        return new SimCall(nanos, client, priorityClass, api, model, work, patienceNanos);
    }
}
