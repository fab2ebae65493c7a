package io.headgate.core.admission;

import io.headgate.core.call.CallSpec;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client call inside the scheduler, from submit to its last decision. The scheduler's lock owns its state. */
public final class Call {
    private final CallSpec spec;
    private final Consumer<Decision> listener;

    /** Null until the call is let in, and again once it is over. */
    @Nullable
    Admission admission;

    /** The scheduler never runs {@code listener}; whoever holds the lock does, after releasing it. */
    public Call(CallSpec spec, Consumer<Decision> listener) {
        this.spec = spec;
        this.listener = listener;
    }

    public CallSpec spec() {
        return spec;
    }

    public Consumer<Decision> listener() {
        return listener;
    }
}
