package io.headgate.server.upstream;

import io.netty.handler.ssl.SslContext;
import org.jspecify.annotations.Nullable;

/**
 * Where a connection leads. Channels with equal origins share connections.
 *
 * @param tls null for plain HTTP
 * @param proxy null for a direct connection
 */
public record Origin(
        String host,
        int port,
        @Nullable SslContext tls,
        @Nullable OutboundProxy proxy) {}
