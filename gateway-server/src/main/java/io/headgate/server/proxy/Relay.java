package io.headgate.server.proxy;

import io.headgate.core.call.Usage;
import io.netty.buffer.ByteBuf;

/** Reads one provider reply's body, passes on what the client should get, and tells its attempt how it ended. */
interface Relay {
    /** The caller still owns {@code content}. */
    void content(ByteBuf content);

    /** One read's content has all been delivered, and the reply is about to be flushed. */
    default void readComplete() {}

    /** The provider ended its response in good order. */
    void end();

    /** The response will not go on. */
    void cutOff(ProviderError error);

    /** The time that the relay set has passed. Returns true if that was no failure and it has set another. */
    default boolean outlastsTimeout() {
        return false;
    }

    /** Whether the client already has everything that matters. */
    default boolean isAnswered() {
        return false;
    }

    Usage usageSoFar();

    default void release() {}
}
