package io.headgate.core.call;

/**
 * The tokens that a call used, in one form for all dialects.
 *
 * @param inputTokens the whole prompt, cache reads and writes included
 * @param outputTokens all that was generated, reasoning included
 * @param estimated true when the provider did not report all of it
 */
public record Usage(
        long inputTokens,
        long cachedTokens,
        long cacheWriteTokens,
        long outputTokens,
        long reasoningTokens,
        boolean estimated) {

    /** For a call that the provider did not work on. */
    public static final Usage NONE = new Usage(0, 0, 0, 0, 0, false);

    public static Usage reported(long inputTokens, long outputTokens) {
        return new Usage(inputTokens, 0, 0, outputTokens, 0, false);
    }

    public static Usage estimated(long inputTokens, long outputTokens) {
        return new Usage(inputTokens, 0, 0, outputTokens, 0, true);
    }

    public Usage plus(Usage more) {
        return new Usage(
                inputTokens + more.inputTokens,
                cachedTokens + more.cachedTokens,
                cacheWriteTokens + more.cacheWriteTokens,
                outputTokens + more.outputTokens,
                reasoningTokens + more.reasoningTokens,
                estimated || more.estimated);
    }

    public long totalTokens() {
        return inputTokens + outputTokens;
    }
}
