package io.headgate.server.upstream;

import io.headgate.core.provider.Failure;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpResponse;

/** Receives one response. After {@link #onEnd} or {@link #onBroken}, or once it closes the connection, nothing more. */
public interface ResponseListener {
    void onHead(HttpResponse head);

    /** The connection still owns {@code content}. */
    void onContent(ByteBuf content);

    /** Inflating the reply now keeps up to this much memory, until the reply ends. */
    default void onWindow(int bytes) {}

    /** All that one read brought, or as much of a compressed reply, has been delivered, so it is time to flush. */
    void onReadComplete();

    void onEnd();

    /** The connection is closed, and the response was not whole. */
    void onBroken(Failure.Kind kind, String cause);

    /** The time given to {@link ProviderConnection#expireIn} has passed. The connection is still open. */
    void onTimeout();
}
