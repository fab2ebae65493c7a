package io.headgate.core.fleet;

/** A report as read from the store, and how long ago it was written by the store's clock. */
public record Entry(Report report, long ageNanos) {}
