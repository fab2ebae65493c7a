package io.headgate.server.request;

/**
 * A part of a body that its {@link Outline} leaves out.
 *
 * @param skippedBytes the length of this part and all before it
 * @param syntaxBytes about how much of that length is escapes and punctuation, and no text
 */
record Cut(int start, int end, int skippedBytes, int syntaxBytes) {
    static final Cut ORIGIN = new Cut(0, 0, 0, 0);

    int outlineOffset() {
        return end - skippedBytes;
    }
}
