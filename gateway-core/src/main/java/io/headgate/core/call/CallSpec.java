package io.headgate.core.call;

import io.headgate.core.provider.Api;

/**
 * What admission needs to know about a call.
 *
 * @param priorityClass the client's class, or the lower one that the caller asked for
 * @param model the caller's name for it; empty for a call that names none, which any channel of its placement serves
 * @param maxWaitNanos the caller's own bound on waiting, or {@link Long#MAX_VALUE}; the class's applies as well
 */
public record CallSpec(
        String client,
        String priorityClass,
        Api api,
        String model,
        boolean streamed,
        CallSize size,
        Placement placement,
        long maxWaitNanos) {}
