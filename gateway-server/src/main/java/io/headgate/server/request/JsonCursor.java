package io.headgate.server.request;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.headgate.server.wire.Json;
import io.netty.buffer.ByteBuf;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Jackson's parser over an {@link Outline}, with positions and lengths given in terms of the real body. */
final class JsonCursor implements Closeable {
    private final ByteBuf body;
    private final Outline outline;
    private final JsonParser parser;

    JsonCursor(ByteBuf body, List<Cut> cuts) throws IOException {
        this.body = body;
        outline = new Outline(body, cuts);
        parser = Json.FACTORY.createParser(outline);
    }

    /** The current token; null at the end of the body. */
    @Nullable
    JsonToken token() {
        return parser.currentToken();
    }

    void advance() throws IOException {
        parser.nextToken();
    }

    /** Moves past the current value, whatever it holds. */
    void skipValue() throws IOException {
        parser.skipChildren().nextToken();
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

    /** The current scalar's text; a long string is cut short. */
    String text() throws IOException {
        return parser.getText();
    }

    double number() throws IOException {
        return parser.getDoubleValue();
    }

    /** Where the current token starts. */
    int offset() {
        return outline.bodyOffset(parser.currentTokenLocation().getByteOffset());
    }

    /** Moves past the current value and returns where it lay. */
    Span takeSpan() throws IOException {
        int start = offset();
        skipValue();
        return new Span(start, endOfPreviousValue());
    }

    /** Whether the current value is an array or object whose content was left out. */
    boolean isAtLeftOut() {
        return (parser.isExpectedStartArrayToken() || parser.isExpectedStartObjectToken())
                && outline.hasCutsLeft()
                && outline.isCutAt(offset() + 1);
    }

    /** Moves past the current string or left-out value, and returns about how many bytes of UTF-8 it stands for. */
    int takeTextBytes() throws IOException {
        int start = offset() - outline.syntaxBytesSoFar();
        skipValue();
        int end = endOfPreviousValue() - outline.syntaxBytesSoFar();
        return Math.max(0, end - start - 2);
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
        return outline.bodyOffset(parser.currentLocation().getByteOffset());
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
