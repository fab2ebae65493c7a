package io.headgate.server.proxy;

import io.headgate.core.config.ClientConfig;
import io.headgate.server.request.Compression;
import io.headgate.server.request.Route;
import io.netty.handler.codec.http.HttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * What a request's head asks for, once the front door has accepted it.
 *
 * @param maxWaitNanos the caller's own bound on waiting, or {@link Long#MAX_VALUE}
 */
record Intake(
        Settings settings,
        HttpRequest request,
        Route.Provider route,
        ClientConfig client,
        String priorityClass,
        long maxWaitNanos,
        Compression compression,
        @Nullable String idempotencyKey) {}
