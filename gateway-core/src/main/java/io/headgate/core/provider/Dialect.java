package io.headgate.core.provider;

/** The shape of a caller's requests and errors. */
public enum Dialect {
    OPENAI,
    ANTHROPIC
}
