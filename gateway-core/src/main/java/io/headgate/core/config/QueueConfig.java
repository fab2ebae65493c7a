package io.headgate.core.config;

/** Bounds on the calls that wait for capacity, and on their bodies' bytes. */
public record QueueConfig(int maxCalls, long maxBytes) {
    public static final QueueConfig DEFAULT = new QueueConfig(10_000, 128L << 20);
}
