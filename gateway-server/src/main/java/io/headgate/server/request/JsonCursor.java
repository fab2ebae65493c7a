package io.headgate.server.request;

import io.headgate.server.wire.Json;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/**
 * Jackson's parser over the top level of a body. A {@link Skimmer} reads the strings, arrays and objects in it, and the
 * parser then jumps over the long ones. They are nearly all of a body, and the provider judges their syntax.
 */
final class JsonCursor implements AutoCloseable {
    /** What a person types is this short, and is parsed in full so that a slip is named at once. */
    private static final int LONGEST_PARSED_BYTES = 512;

    /** Reads a value from its first mark to its last. */
    interface ValueReader {
        void read(Skimmer value) throws RefusedException;
    }

    private final ByteBuf body;
    private final JsonParser parser;
    private final Skimmer skimmer;
    /** From the parser's offsets to the body's. */
    private int jumpedBytes;

    /** Borrows {@code body}. */
    JsonCursor(ByteBuf body) {
        this.body = body.duplicate();
        parser = Json.parser(new ByteBufInputStream(this.body));
        skimmer = new Skimmer(body);
    }

    /** The current token; null at the end of the body. */
    @Nullable
    JsonToken token() {
        return parser.currentToken();
    }

    void advance() {
        parser.nextToken();
    }

    /** On a field's name, moves to its value and returns the name. On an object's end, returns null. */
    @Nullable
    String enterField() {
        if (!parser.hasToken(JsonToken.PROPERTY_NAME)) {
            return null;
        }
        String name = parser.currentName();
        parser.nextToken();
        return name;
    }

    /** Inside an object, moves to the value of its next field of this name, or else past its end. */
    boolean seekField(String wanted) throws RefusedException {
        for (String name = enterField(); name != null; name = enterField()) {
            if (name.equals(wanted)) {
                return true;
            }
            skipValue();
        }
        advance();
        return false;
    }

    double number() {
        return parser.getDoubleValue();
    }

    /** Where the current token starts. */
    int offset() {
        return (int) parser.currentTokenLocation().getByteOffset() + jumpedBytes;
    }

    /** Moves past the current value. A number or a literal is not shown to {@code reader}. */
    void skim(ValueReader reader) throws RefusedException {
        boolean isString = parser.hasToken(JsonToken.VALUE_STRING);
        if (isString || parser.isExpectedStartArrayToken() || parser.isExpectedStartObjectToken()) {
            int start = offset();
            try {
                skimmer.startAt(start, parser.streamReadContext().getNestingDepth() - (isString ? 0 : 1));
                reader.read(skimmer);
            } catch (StreamReadException vague) {
                parser.skipChildren().nextToken(); // Finds the same fault, and says what and where it is.
                throw vague;
            }
            if (skimmer.offset() - start > LONGEST_PARSED_BYTES) {
                jumpTo(skimmer.offset());
            }
        }
        parser.skipChildren().nextToken();
    }

    private void jumpTo(int lastMark) {
        parser.releaseBuffered(OutputStream.nullOutputStream());
        jumpedBytes += lastMark - body.readerIndex();
        body.readerIndex(lastMark);
    }

    void skipValue() throws RefusedException {
        skim(Skimmer::skipValue);
    }

    /** As {@link #skim}, and returns where the value lay. */
    Span takeSpan(ValueReader reader) throws RefusedException {
        int start = offset();
        skim(reader);
        return new Span(start, endOfPreviousValue());
    }

    Span takeSpan() throws RefusedException {
        return takeSpan(Skimmer::skipValue);
    }

    /** Only white space and a comma can stand between a value and the next token. */
    private int endOfPreviousValue() {
        int end = offset();
        if (end < 1 || end >= body.writerIndex()) {
            throw new UnexpectedEndOfInputException(parser, null, "the last token is cut off");
        }
        while (body.getByte(end - 1) == ',' || Character.isWhitespace(body.getByte(end - 1))) {
            end--;
        }
        return end;
    }

    /** Where parsing has got to. */
    int position() {
        return (int) parser.currentLocation().getByteOffset() + jumpedBytes;
    }

    @Override
    public void close() {
        parser.close();
    }
}
