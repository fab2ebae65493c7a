package io.headgate.core.budget;

import io.headgate.core.provider.Failure;

/**
 * A 429 that no reported budget accounts for.
 *
 * @param crowded whether a cap on concurrency accounts for it
 * @param alone whether its route has no other target, so that a pause makes calls of the first class late
 */
public record Throttle(Debit refused, Failure failure, boolean crowded, boolean alone) {}
