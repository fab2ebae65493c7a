package io.headgate.server.request;

import static io.headgate.server.request.Punctuation.BLOCK_BYTES;
import static io.headgate.server.request.Punctuation.WINDOW_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.Json;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;

/**
 * Steps through a JSON value from one quote or bracket to the next, many times quicker than a parser. It sees no
 * numbers or literals, and takes the commas between things on trust. Whatever reads a value starts on its first mark and
 * stops on its last. A thread can use one at a time.
 */
final class Skimmer {
    /** More than any name or id that the gateway reads. */
    static final int KEPT_CHARS = 264;

    private static final int ESCAPE_BYTES = 6;
    private static final int ASCII_ESCAPE_START = '\\' << 24 | 'u' << 16 | '0' << 8 | '0';

    /** Enough for {@link #KEPT_CHARS} that are all escapes. */
    private static final int KEPT_BYTES = ESCAPE_BYTES * KEPT_CHARS;

    /** What the start of a UTF-8 sequence decodes to. */
    private static final char CUT_CHARACTER = '\ufffd';

    private final ByteBuf json;
    private final Punctuation window = Punctuation.ofThisThread();
    private final byte[] bytes = window.bytes;
    private int base = -WINDOW_BYTES;
    private int rows;
    private int row;
    private int rowStart;
    private long marksLeftInRow;
    private int index;
    private int depth;

    /** Borrows {@code json}. */
    Skimmer(ByteBuf json) {
        this.json = json;
    }

    /** Moves forward to a value's first mark, inside {@code depth} arrays and objects. */
    void startAt(int offset, int depth) {
        this.depth = depth;
        if (offset >= base + WINDOW_BYTES) {
            window.restart();
            load(offset);
        }
        while (row < rows - 1 && window.starts[row] + BLOCK_BYTES <= offset - base) {
            row++;
        }
        rowStart = window.starts[row];
        marksLeftInRow = window.marks[row] & -1L << (offset - base);
        advance();
    }

    ByteBuf body() {
        return json;
    }

    /** The quote or bracket that it stands on. */
    byte mark() {
        return bytes[index];
    }

    int offset() {
        return base + index;
    }

    /** On an opening bracket, prepares for {@link #nextField} or {@link #nextElement}. */
    void enter() {
        if (++depth > Json.MAX_DEPTH) {
            throw tooDeep();
        }
    }

    /** Moves to the array's next string, array or object, or else to its end. */
    boolean nextElement() {
        advance();
        if (mark() != ']') {
            return true;
        }
        depth--;
        return false;
    }

    /** Moves to the next value that is a string, array or object, and returns its key. At the object's end, null. */
    @Nullable
    Word nextField() {
        advance();
        while (mark() == '"') {
            Word key = word();
            advance();
            if (followsColon()) {
                return key;
            }
        }
        if (mark() != '}') {
            throw malformed();
        }
        depth--;
        return null;
    }

    private boolean followsColon() {
        return (index > 0 && bytes[index - 1] == ':') || lastBeforeSpace() == ':';
    }

    private byte lastBeforeSpace() {
        for (int at = index - 1; ; at--) {
            byte before = at >= 0 ? bytes[at] : json.getByte(base + at);
            if (before > ' ') {
                return before;
            }
        }
    }

    /** Reads a string as one of the words that mean something. */
    Word word() {
        int start = offset() + 1;
        advance();
        int from = start - base;
        if (from > 0) {
            Word word = Word.spelled(bytes, from, index - from);
            if (word != Word.OTHER || !Bytes.holds(bytes, from, index, '\\')) {
                return word;
            }
        }
        return unescapedWord(start, offset());
    }

    /** Words are short and ASCII, so any other escape or a long text rules them out without a parser. */
    private Word unescapedWord(int start, int end) {
        byte[] letters = new byte[Word.MAX_LENGTH + Long.BYTES];
        int count = 0;
        for (int at = start; at < end; at++) {
            int letter = json.getByte(at);
            if (letter == '\\') {
                if (end - at < ESCAPE_BYTES || json.getInt(at) != ASCII_ESCAPE_START) {
                    return Word.OTHER;
                }
                letter = Character.digit(json.getByte(at + 4), 16) << 4 | Character.digit(json.getByte(at + 5), 16);
                at += ESCAPE_BYTES - 1;
            }
            if (count == Word.MAX_LENGTH) {
                return Word.OTHER;
            }
            letters[count++] = (byte) letter;
        }
        return Word.spelled(letters, 0, count);
    }

    /** Reads a string, and returns about how many bytes of UTF-8 it stands for. */
    int textBytes() {
        int start = offset() + 1 - window.escapeBytesBefore(row, index);
        advance();
        return Math.max(0, offset() - window.escapeBytesBefore(row, index) - start);
    }

    /** Reads a string, and returns its first {@link #KEPT_CHARS}. */
    String text() {
        int start = offset() + 1;
        advance();
        return textOf(start, offset());
    }

    /** The first {@link #KEPT_CHARS} of the string whose content lies here. */
    String textOf(int start, int end) {
        int length = Math.min(end - start, KEPT_CHARS);
        String text = json.toString(start, length, UTF_8);
        if (text.length() == length && text.indexOf('\\') < 0 && text.indexOf(CUT_CHARACTER) < 0) {
            return text;
        }
        // Four of these letters complete whatever escape is cut.
        String content = end - start > KEPT_BYTES
                ? json.toString(start, KEPT_BYTES, UTF_8) + "bbbb"
                : json.toString(start, end - start, UTF_8);
        try (JsonParser parser = Json.parser('"' + content + '"')) {
            text = parser.nextStringValue();
        }
        return text.substring(0, Math.min(text.length(), KEPT_CHARS));
    }

    /** Reads any value, and returns its length. */
    int skipValue() {
        int start = offset();
        switch (mark()) {
            case '"' -> advance();
            case '[', '{' -> skipNested();
            default -> throw malformed();
        }
        return offset() + 1 - start;
    }

    private void skipNested() {
        int mostOpen = Json.MAX_DEPTH - depth;
        int open = 1;
        if (open > mostOpen) {
            throw tooDeep();
        }
        for (; ; nextMarkedRow()) {
            long unread = marksLeftInRow;
            // The rest of the window is walked in locals, which the JIT keeps in registers.
            for (int atRow = row; atRow < rows; atRow++, unread = -1) {
                for (long left = unread & window.brackets[atRow]; left != 0; left &= left - 1) {
                    int at = window.starts[atRow] + Long.numberOfTrailingZeros(left);
                    // Both opening brackets have this bit, and neither closing one.
                    open += (bytes[at] & 2) - 1;
                    if (open == 0) {
                        standOn(atRow, at);
                        return;
                    }
                    if (open > mostOpen) {
                        throw tooDeep();
                    }
                }
            }
            row = rows - 1;
        }
    }

    private void standOn(int markRow, int markIndex) {
        row = markRow;
        rowStart = window.starts[markRow];
        index = markIndex;
        marksLeftInRow = window.marks[markRow] & -2L << markIndex;
    }

    private void advance() {
        if (marksLeftInRow == 0) {
            nextMarkedRow();
        }
        long left = marksLeftInRow;
        index = rowStart + Long.numberOfTrailingZeros(left);
        marksLeftInRow = left & (left - 1);
    }

    private void nextMarkedRow() {
        do {
            row++;
            while (row == rows) {
                load(base + WINDOW_BYTES);
            }
        } while (window.marks[row] == 0);
        rowStart = window.starts[row];
        marksLeftInRow = window.marks[row];
    }

    private void load(int from) {
        if (from >= json.writerIndex()) {
            throw malformed();
        }
        base = from;
        rows = window.load(json, from);
        row = 0;
    }

    private static StreamReadException malformed() {
        return new StreamReadException("its quotes and brackets do not match");
    }

    private static StreamConstraintsException tooDeep() {
        return new StreamConstraintsException("nested too deeply");
    }
}
