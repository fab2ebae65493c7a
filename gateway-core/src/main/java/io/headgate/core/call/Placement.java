package io.headgate.core.call;

/** Where a call may go. */
public sealed interface Placement {
    Placement ANYWHERE = new Anywhere();

    record Anywhere() implements Placement {}

    /** Calls with one key share a prompt cache, so they stay on one channel while it has room. */
    record Near(long conversationKey) implements Placement {}

    /** The call refers to state that only this account holds. It is never degraded. */
    record OnAccount(String account) implements Placement {}

    /** The call is for this channel, whatever models and APIs the channel lists. */
    record OnChannel(String channel) implements Placement {}
}
