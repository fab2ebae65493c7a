package io.headgate.core.call;

/** What held a call back longest. */
public enum WaitCause {
    NONE,
    REQUEST_BUDGET,
    TOKEN_BUDGET,
    CONCURRENCY,
    /** The provider asked for a pause. */
    PAUSED,
    /** The channel's limits were not known yet. */
    COLD_START,
    /** Its channels were drained, parked or down. */
    NO_CHANNEL,
    RETRY_BACKOFF;

    private final String label = Label.of(this);

    public String label() {
        return label;
    }
}
