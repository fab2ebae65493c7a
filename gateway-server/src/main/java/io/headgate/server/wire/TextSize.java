package io.headgate.server.wire;

/** How text is sized until a provider has counted it. */
public final class TextSize {
    /** What OpenAI's limiter assumes, and near enough for the others. */
    public static final int BYTES_PER_TOKEN = 4;

    private TextSize() {}
}
