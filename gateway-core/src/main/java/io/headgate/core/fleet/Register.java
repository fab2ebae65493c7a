package io.headgate.core.fleet;

import java.util.List;

/**
 * A value that any replica may change, where the latest change wins. Every replica repeats it in every report, so it
 * outlives both the store and the replica that set it. The scheduler's lock owns it.
 */
public final class Register<T extends Comparable<T>> {
    /** Of two changes made at once, the greater value wins. */
    public record Value<T>(long version, T value) {}

    private Value<T> held;

    /** A change made here is newer than any that is heard of in the same round, even by a replica that was cut off. */
    private boolean unconfirmed;

    public Register(T initial) {
        held = new Value<>(0, initial);
    }

    public T value() {
        return held.value();
    }

    /** {@code local} is what this replica goes by now. */
    public Value<T> publish(T local) {
        if (!local.equals(held.value())) {
            held = new Value<>(held.version() + 1, local);
            unconfirmed = true;
        }
        return held;
    }

    /** Returns what this replica should go by. */
    public T merge(T local, List<Value<T>> heard) {
        publish(local);
        for (Value<T> other : heard) {
            boolean newer = other.version() > held.version()
                    || (other.version() == held.version() && other.value().compareTo(held.value()) > 0);
            if (newer) {
                held = unconfirmed && !other.value().equals(local) ? new Value<>(other.version() + 1, local) : other;
            }
        }
        unconfirmed = false;
        return held.value();
    }
}
