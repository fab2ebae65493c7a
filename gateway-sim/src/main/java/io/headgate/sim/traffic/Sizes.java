package io.headgate.sim.traffic;

import io.headgate.sim.provider.Work;
import java.util.List;
import java.util.random.RandomGenerator;

/** Draws the sizes of calls. */
public interface Sizes {
    /** Fitted to the conversation trace of the Azure LLM inference data set of 2023: about 1,150 in and 210 out. */
    Sizes CONVERSATION = random -> new Size(logNormal(random, 820, 0.85, 14_000), logNormal(random, 150, 0.86, 1000));

    /** Fitted to the code trace of the same set: about 2,050 in and 28 out. */
    Sizes CODE = random -> new Size(logNormal(random, 1400, 1.05, 7400), logNormal(random, 16, 1.05, 1900));

    record Size(long promptTokens, long outputTokens) {}

    Size draw(RandomGenerator random);

    static Sizes fixed(long promptTokens, long outputTokens) {
        return random -> new Size(promptTokens, outputTokens);
    }

    static Sizes drawnFrom(List<SimCall> trace) {
        return random -> {
            Work work = trace.get(random.nextInt(trace.size())).work();
            return new Size(work.promptTokens(), work.outputTokens());
        };
    }

    private static long logNormal(RandomGenerator random, double median, double sigma, long max) {
        return Math.min(max, Math.max(1, Math.round(median * Math.exp(sigma * random.nextGaussian()))));
    }
}
