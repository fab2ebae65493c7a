package io.headgate.sim.http;

import io.headgate.sim.provider.Answer;
import io.headgate.sim.provider.Latency;
import io.headgate.sim.provider.ProviderSpec;
import io.headgate.sim.provider.ProviderStats;
import io.headgate.sim.provider.SimProvider;
import io.headgate.sim.provider.Work;
import java.util.Map;
import java.util.SplittableRandom;

/** A {@link SimProvider} on the system clock, safe from any thread. */
final class LiveProvider {
    private final long startNanos = System.nanoTime();
    private final SimProvider provider;

    LiveProvider(ProviderSpec spec) {
        provider = new SimProvider(spec, new SplittableRandom(1), System.currentTimeMillis());
    }

    Latency latency() {
        return provider.latency();
    }

    synchronized Answer admit(Work work) {
        return provider.admit(work, now());
    }

    synchronized Map<String, String> headers(Answer.Accepted call) {
        return provider.headers(call, now());
    }

    synchronized void finish(Answer.Accepted call, long producedTokens) {
        provider.finish(call, producedTokens, now());
    }

    synchronized ProviderStats stats() {
        return provider.stats(now());
    }

    private long now() {
        return System.nanoTime() - startNanos;
    }
}
