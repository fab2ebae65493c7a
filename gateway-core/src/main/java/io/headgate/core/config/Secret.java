package io.headgate.core.config;

/** A credential that prints as a mask, so that no log line or error message can carry it by accident. */
public record Secret(String value) {
    public static final String MASK = "[redacted]";

    @Override
    public String toString() {
        return MASK;
    }
}
