package io.headgate.sim.traffic;

import io.headgate.core.call.CallSize;
import io.headgate.core.provider.Api;
import io.headgate.sim.provider.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;

/** One client's calls, arriving at random. Set it up, then draw its calls. */
public final class Flow {
    public static final String MODEL = "sim-model";

    private static final int SAMPLES_FOR_MEAN = 20_000;
    private static final long SPIKE_NANOS = 1_000_000_000;

    private final String client;
    private final String priorityClass;
    private final Sizes sizes;
    private Api api = Api.CHAT;
    private String model = MODEL;
    private long[] caps = {CallSize.NO_CAP};
    private boolean streamed;
    private double callsPerSecond = 1;
    private long spikePeriodNanos = SPIKE_NANOS;
    private long patienceNanos = SimCall.PATIENT;

    public Flow(String client, String priorityClass, Sizes sizes) {
        this.client = client;
        this.priorityClass = priorityClass;
        this.sizes = sizes;
    }

    /** The calls of all the flows, in order of arrival. */
    public static List<SimCall> calls(List<Flow> flows, Duration length, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<SimCall> calls = new ArrayList<>();
        flows.forEach(flow -> flow.addCalls(calls, length.toNanos(), random.split()));
        calls.sort(Comparator.comparingLong(SimCall::atNanos));
        return calls;
    }

    public Flow callsPerSecond(double rate) {
        callsPerSecond = rate;
        return this;
    }

    /** Sets the rate at which the prompts add up to this many tokens a minute. */
    public Flow tokensPerMinute(double tokens) {
        return costPerMinute(tokens, Work::promptTokens);
    }

    /** Sets the rate at which the calls cost this much a minute. Set the caps first if they count. */
    public Flow costPerMinute(double total, ToLongFunction<Work> cost) {
        RandomGenerator random = new SplittableRandom(0);
        double sum = 0;
        for (int i = 0; i < SAMPLES_FOR_MEAN; i++) {
            sum += cost.applyAsLong(drawWork(random));
        }
        return callsPerSecond(total / 60 / (sum / SAMPLES_FOR_MEAN));
    }

    /** Each call names one of these as its max_tokens. By default it names none. */
    public Flow maxTokens(long... choices) {
        caps = choices.clone();
        return this;
    }

    public Flow streamed(boolean stream) {
        streamed = stream;
        return this;
    }

    public Flow api(Api kind) {
        api = kind;
        return this;
    }

    public Flow model(String name) {
        model = name;
        return this;
    }

    /** Packs each period's calls into its first second. */
    public Flow spikesEvery(Duration period) {
        spikePeriodNanos = period.toNanos();
        return this;
    }

    public Flow patience(Duration patience) {
        patienceNanos = patience.toNanos();
        return this;
    }

    private void addCalls(List<SimCall> calls, long lengthNanos, RandomGenerator random) {
        for (long even = gapNanos(random); even < lengthNanos; even += gapNanos(random)) {
            long intoPeriod = even % spikePeriodNanos;
            long at = even - intoPeriod + (long) ((double) intoPeriod / spikePeriodNanos * SPIKE_NANOS);
            calls.add(new SimCall(at, client, priorityClass, api, model, drawWork(random), patienceNanos));
        }
    }

    private long gapNanos(RandomGenerator random) {
        return (long) (1e9 / callsPerSecond * random.nextExponential());
    }

    private Work drawWork(RandomGenerator random) {
        Sizes.Size size = sizes.draw(random);
        return new Work(size.promptTokens(), caps[random.nextInt(caps.length)], size.outputTokens(), streamed);
    }
}
