package io.headgate.core.call;

/** Why the scheduler did not serve a call. */
public enum RefusalReason {
    /** No channel serves this model on this API. */
    UNKNOWN_MODEL,
    /** Larger than the whole limit of every channel that could serve it, or of its client. */
    NEVER_FITS,
    /** A reload removed the client, or its right to this model, while the call waited. */
    NOT_ALLOWED,
    /** The client is over its own rpm, tpm or concurrency. */
    CLIENT_QUOTA,
    /** The queue is at a bound; the call was turned away, or shed for a higher class. */
    QUEUE_FULL,
    /** The work ahead of it would outlast its deadline. */
    PREDICTED_WAIT,
    /** It waited as long as it may. */
    WAIT_TIMEOUT,
    /** Every channel that could serve it is drained, parked or down. */
    NO_CHANNEL,
    /** The account that holds the call's state is no longer configured for it. */
    ACCOUNT_GONE,
    /** The last attempt failed and the call may make no more. */
    ATTEMPTS_SPENT,
    /** The last attempt failed and the shared retry budget is empty. */
    RETRY_BUDGET_SPENT,
    SHUTTING_DOWN;

    private final String label = Label.of(this);

    /** As it appears in x-headgate-reason, metrics and the usage log. */
    public String label() {
        return label;
    }

    /** Whether the gateway has retried as far as it may. An SDK's own retries would then multiply the gateway's. */
    public boolean endsRetries() {
        return this == ATTEMPTS_SPENT || this == RETRY_BUDGET_SPENT;
    }
}
