package io.headgate.sim.traffic;

/** What a client got for one try. */
public sealed interface Reply {
    long NO_HINT = -1;

    /** {@code serviceNanos} is how long the provider itself took. */
    record Served(long serviceNanos, boolean degraded) implements Reply {}

    /**
     * An error, or no answer at all.
     *
     * @param reason the gateway's reason, or the status of an error that came from elsewhere
     * @param retryAfterNanos or {@link #NO_HINT}
     */
    record Failed(String reason, boolean retryable, long retryAfterNanos) implements Reply {
        public static Failed finalAnswer(String reason) {
            return new Failed(reason, false, NO_HINT);
        }
    }
}
