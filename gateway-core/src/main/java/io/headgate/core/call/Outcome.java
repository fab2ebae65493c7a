package io.headgate.core.call;

import io.headgate.core.provider.Failure;

/** How one attempt ended. Each grant is settled with exactly one. */
public sealed interface Outcome {

    /** The provider answered in full. */
    record Completed(Usage usage) implements Outcome {}

    /** Nothing went to the client yet, so the scheduler decides again: another grant, or a refusal. */
    record Failed(Failure failure) implements Outcome {}

    /** The attempt failed and the call is over: output had gone to the client, or the client has its answer. */
    record Broken(Failure failure, Usage usage) implements Outcome {}

    /** The client left after the call was sent. It is no failure of the channel's. */
    record Cancelled(Usage usage) implements Outcome {}

    /** The client left before the call was sent, so everything is given back. */
    record Unused() implements Outcome {}
}
