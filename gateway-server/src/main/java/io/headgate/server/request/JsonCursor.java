package io.headgate.server.request;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.headgate.server.wire.Json;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Jackson's parser over the top level of a body. A {@link Skimmer} reads the strings, arrays and objects in it, and the
 * parser then jumps over the long ones. They are nearly all of a body, and the provider judges their syntax.
 */
final class JsonCursor implements Closeable {
    /** What a person types is this short, and is parsed in full so that a slip is named at once. */
    private static final int LONGEST_PARSED_BYTES = 512;

    /** Reads a value from its first mark to its last. */
    interface ValueReader {
        void read(Skimmer value) throws IOException, RefusedException;
    }

    private final ByteBuf body;
    private final JsonParser parser;
    private final Skimmer skimmer;
    /** From the parser's offsets to the body's. */
    private int jumpedBytes;

    /** Borrows {@code body}. */
    JsonCursor(ByteBuf body) throws IOException {
        this.body = body.duplicate();
        parser = Json.FACTORY.createParser((InputStream) new ByteBufInputStream(this.body));
        skimmer = new Skimmer(body);
    }

    /** The current token; null at the end of the body. */
    @Nullable
    JsonToken token() {
        return parser.currentToken();
    }

    void advance() throws IOException {
        parser.nextToken();
    }

    /** On a field's name, moves to its value and returns the name. On an object's end, returns null. */
    @Nullable
    String enterField() throws IOException {
        if (!parser.hasToken(JsonToken.FIELD_NAME)) {
            return null;
        }
        String name = parser.currentName();
        parser.nextToken();
        return name;
    }

    double number() throws IOException {
        return parser.getDoubleValue();
    }

    /** Where the current token starts. */
    int offset() {
        return (int) parser.currentTokenLocation().getByteOffset() + jumpedBytes;
    }

    /** Moves past the current value. A number or a literal is not shown to {@code reader}. */
    void skim(ValueReader reader) throws IOException, RefusedException {
        boolean isString = parser.hasToken(JsonToken.VALUE_STRING);
        if (isString || parser.isExpectedStartArrayToken() || parser.isExpectedStartObjectToken()) {
            int start = offset();
            try {
                skimmer.startAt(start, parser.getParsingContext().getNestingDepth() - (isString ? 0 : 1));
                reader.read(skimmer);
            } catch (JsonParseException vague) {
                parser.skipChildren().nextToken(); // Finds the same fault, and says what and where it is.
                throw vague;
            }
            if (skimmer.offset() - start > LONGEST_PARSED_BYTES) {
                jumpTo(skimmer.offset());
            }
        }
        parser.skipChildren().nextToken();
    }

    private void jumpTo(int lastMark) throws IOException {
        parser.releaseBuffered(OutputStream.nullOutputStream());
        jumpedBytes += lastMark - body.readerIndex();
        body.readerIndex(lastMark);
    }

    void skipValue() throws IOException, RefusedException {
        skim(Skimmer::skipValue);
    }

    /** As {@link #skim}, and returns where the value lay. */
    Span takeSpan(ValueReader reader) throws IOException, RefusedException {
        int start = offset();
        skim(reader);
        return new Span(start, endOfPreviousValue());
    }

    Span takeSpan() throws IOException, RefusedException {
        return takeSpan(Skimmer::skipValue);
    }

    /** Only white space and a comma can stand between a value and the next token. */
    private int endOfPreviousValue() throws JsonEOFException {
        int end = offset();
        if (end < 1 || end >= body.writerIndex()) {
            throw new JsonEOFException(parser, null, "the last token is cut off");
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
    public void close() throws IOException {
        parser.close();
    }
}
