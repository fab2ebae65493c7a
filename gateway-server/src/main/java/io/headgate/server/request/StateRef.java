package io.headgate.server.request;

/** A mention of something that one provider account holds. */
public record StateRef(Kind kind, String id) {
    public enum Kind {
        /** An earlier response, whose turns the provider adds to the prompt. */
        RESPONSE,
        /** A conversation: the same, and the new turn is added to it. */
        CONVERSATION,
        /** A stored item, a file, or the start of some encrypted reasoning. */
        ITEM
    }
}
