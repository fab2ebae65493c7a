package io.headgate.server.request;

/** A half-open range of a body's bytes. */
record Span(int start, int end) {
    static Span at(int offset) {
        return new Span(offset, offset);
    }

    int length() {
        return end - start;
    }
}
