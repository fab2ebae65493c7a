package io.headgate.core.provider;

/** A kind of call. A channel serves only the APIs that its profile lists. */
public enum Api {
    CHAT(Dialect.OPENAI, Metering.GENERATION),
    RESPONSES(Dialect.OPENAI, Metering.GENERATION),
    COMPLETIONS(Dialect.OPENAI, Metering.GENERATION),
    EMBEDDINGS(Dialect.OPENAI, Metering.INPUT),
    MODERATIONS(Dialect.OPENAI, Metering.INPUT),
    RERANK(Dialect.OPENAI, Metering.INPUT),
    IMAGES(Dialect.OPENAI, Metering.REQUEST),
    SPEECH(Dialect.OPENAI, Metering.REQUEST),
    TRANSCRIPTION(Dialect.OPENAI, Metering.REQUEST),
    /** Counting a response's input, and reading, cancelling or deleting a stored response. */
    RESPONSES_UTILITY(Dialect.OPENAI, Metering.NONE),
    MESSAGES(Dialect.ANTHROPIC, Metering.GENERATION),
    COUNT_TOKENS(Dialect.ANTHROPIC, Metering.NONE),
    /** Files, batches, conversations and the like, always on the one channel that the client was given. */
    STORED_RESOURCES(Dialect.OPENAI, Metering.NONE);

    /** Which of a model's budgets a call draws on. Every call takes a channel slot. */
    public enum Metering {
        /** Requests, input tokens and output tokens. */
        GENERATION,
        /** Requests and input tokens. */
        INPUT,
        /** Requests alone. */
        REQUEST,
        /** None; any rate-limit headers on the reply describe another budget and are ignored. */
        NONE
    }

    private final Dialect dialect;
    private final Metering metering;

    Api(Dialect dialect, Metering metering) {
        this.dialect = dialect;
        this.metering = metering;
    }

    public Dialect dialect() {
        return dialect;
    }

    public Metering metering() {
        return metering;
    }
}
