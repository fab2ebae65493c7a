package io.headgate.core.call;

import io.headgate.core.provider.Failure;
import org.jspecify.annotations.Nullable;

/**
 * One provider call.
 *
 * @param providerModel the model's name as it was sent
 * @param startNanos when it was granted, from the call's arrival
 * @param status the provider's HTTP status, or 0 when it sent none
 * @param failure null when it completed or the client left
 */
public record AttemptRecord(
        String channel,
        String provider,
        String providerModel,
        long startNanos,
        long durationNanos,
        int status,
        Failure.@Nullable Kind failure) {}
