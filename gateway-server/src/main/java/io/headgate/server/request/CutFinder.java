package io.headgate.server.request;

import static io.headgate.server.request.Punctuation.BRACKETS;
import static io.headgate.server.request.Punctuation.QUOTES;
import static io.headgate.server.request.Punctuation.SQUARE_BRACKETS;
import static io.headgate.server.wire.TextSize.BYTES_PER_TOKEN;

import io.headgate.core.provider.Api;
import io.headgate.server.wire.Bytes;
import io.headgate.server.wire.JsonKeys;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds what an {@link Outline} can leave out: the tails of long strings, tool definitions, long lists of inputs, and
 * runs of turns that hold nothing but text.
 */
final class CutFinder {
    /** Enough for any model name or id that the gateway reads. */
    static final int KEPT_BYTES = 264;

    private static final byte[] TOOLS = Bytes.ascii("\"tools\"");
    private static final byte[] MESSAGES = Bytes.ascii("\"messages\"");
    private static final byte[] INPUT = Bytes.ascii("\"input\"");
    private static final byte[] PROMPT = Bytes.ascii("\"prompt\"");
    private static final byte[] CONTENT = Bytes.ascii("\"content\"");
    private static final byte[] TEXT = Bytes.ascii("\"text\"");
    private static final byte[] VECTOR_STORE_IDS = Bytes.ascii("\"vector_store_ids\"");
    private static final byte[] FILE_IDS = Bytes.ascii("\"file_ids\"");
    /** Enough for any of these keys, with the white space that encoders put around a colon. */
    private static final int KEY_BYTES = 24;
    /** Strings up to this long are taken for a turn's keys and role. */
    private static final int LONGEST_KEY_BYTES = 12;
    /** The opening turns identify a conversation. */
    private static final int KEPT_TURNS = 4;
    /** A shorter list or conversation is counted exactly. */
    private static final int SHORTEST_CUT_LIST_BYTES = 4 << 10;

    private final ByteBuf body;
    private final Punctuation punctuation;
    private final boolean plainInputs;
    private final boolean toolsMayRefer;
    private final List<Cut> cuts = new ArrayList<>();
    private final byte[] sample = new byte[TextSample.BYTES];
    private int depth;
    private boolean inMessages;
    private int turns;
    /** Of the first turn that was cut, and taken to hold for the rest. */
    private int envelopeBytes;

    private CutFinder(Api api, ByteBuf body) {
        this.body = body;
        // Other APIs' inputs can refer to stored state, and must all be read.
        plainInputs = api == Api.EMBEDDINGS || api == Api.COMPLETIONS;
        toolsMayRefer = api == Api.RESPONSES;
        punctuation = new Punctuation(body);
    }

    /** What never ends is not cut, and is left for Jackson to explain. */
    static List<Cut> find(Api api, ByteBuf body) {
        CutFinder finder = new CutFinder(api, body);
        finder.scan();
        return finder.cuts;
    }

    private void scan() {
        for (int at; (at = punctuation.next(QUOTES | BRACKETS)) >= 0; ) {
            switch (punctuation.found()) {
                case '"' -> passString(at);
                case '[' -> depth += depth == 1 && passedArray(at) ? 0 : 1;
                case '{' -> depth += depth == 2 && inMessages && passedPlainTurns(at) ? 0 : 1;
                default -> inMessages &= --depth > 1;
            }
        }
    }

    private void passString(int quote) {
        int start = quote + 1;
        int end = punctuation.next(QUOTES);
        if (end - start > KEPT_BYTES) {
            boolean isProse = isValueOf(quote, CONTENT) || isValueOf(quote, TEXT);
            cut(isProse ? start : boundaryAfter(start + KEPT_BYTES, end), end, TextSample.STRING, 0);
        }
    }

    /** Returns whether the top-level array that opens here was passed over. */
    private boolean passedArray(int bracket) {
        inMessages = isValueOf(bracket, MESSAGES);
        TextSample inputs = plainInputs ? inputsAt(bracket) : null;
        if (inMessages || (inputs == null && !isValueOf(bracket, TOOLS))) {
            return false;
        }
        int end = bracket;
        for (int open = 1; open > 0 && end >= 0; open += punctuation.found() == '[' ? 1 : -1) {
            end = punctuation.next(SQUARE_BRACKETS);
            if (toolsMayRefer && end >= 0 && punctuation.found() == '[' && isListOfIds(end)) {
                punctuation.rewindTo(bracket);
                return false;
            }
        }
        if (inputs == null || end - bracket > SHORTEST_CUT_LIST_BYTES) {
            cut(bracket + 1, end, inputs, 0);
        }
        return true;
    }

    private boolean isListOfIds(int bracket) {
        return isValueOf(bracket, VECTOR_STORE_IDS) || isValueOf(bracket, FILE_IDS);
    }

    /** What the array at {@code bracket} holds, if it is a list of inputs and they are not objects. */
    private @Nullable TextSample inputsAt(int bracket) {
        if (!isValueOf(bracket, INPUT) && !isValueOf(bracket, PROMPT)) {
            return null;
        }
        int near = Math.min(KEY_BYTES, body.writerIndex() - bracket);
        int first = body.forEachByte(bracket, near, next -> next == '[' || next <= ' ');
        byte opening = body.getByte(Math.max(first, bracket));
        return opening == '"' ? TextSample.STRINGS : Character.isDigit(opening) ? TextSample.TOKEN_IDS : null;
    }

    /**
     * Cuts the run of plain turns that opens here down to one empty object, and returns whether there was one. A turn
     * is plain when nothing is nested in it, since images, files and tool calls always are.
     */
    private boolean passedPlainTurns(int brace) {
        if (++turns <= KEPT_TURNS || body.writerIndex() < SHORTEST_CUT_LIST_BYTES) {
            return false;
        }
        int end = punctuation.next(BRACKETS);
        if (punctuation.found() != '}') {
            punctuation.rewindTo(brace);
            return false;
        }
        envelopeBytes = envelopeBytes == 0 ? envelopeOfTurnAt(brace) : envelopeBytes;
        // A turn costs a token of its own.
        int turnSyntaxBytes = envelopeBytes - BYTES_PER_TOKEN;
        int syntaxBytes = turnSyntaxBytes - 2;
        for (int open; (open = punctuation.next(BRACKETS)) >= 0 && punctuation.found() == '{'; ) {
            int close = punctuation.next(BRACKETS);
            if (punctuation.found() != '}') {
                break;
            }
            syntaxBytes += Math.min(close - end, open - end - 1 + turnSyntaxBytes);
            end = close;
        }
        cut(brace + 1, end, TextSample.STRING, syntaxBytes);
        punctuation.rewindTo(end);
        return true;
    }

    /** Passes over a plain turn again, and returns how much of it is no text. */
    private int envelopeOfTurnAt(int brace) {
        punctuation.rewindTo(brace);
        int textBytes = 0;
        int at;
        while ((at = punctuation.next(QUOTES | BRACKETS)) >= 0 && punctuation.found() == '"') {
            int length = punctuation.next(QUOTES) - at - 1;
            textBytes += length > LONGEST_KEY_BYTES ? length : 0;
        }
        return at + 1 - brace - textBytes;
    }

    private boolean isValueOf(int valueOffset, byte[] quotedKey) {
        int count = Math.min(KEY_BYTES, valueOffset);
        body.getBytes(valueOffset - count, sample, 0, count);
        return JsonKeys.isKey(sample, 0, JsonKeys.keyEnd(sample, 0, count), quotedKey);
    }

    /** The first offset from here that is inside neither an escape nor a UTF-8 sequence. */
    private int boundaryAfter(int from, int end) {
        int plainRun = 0;
        for (int at = from; at < end; at++) {
            byte next = body.getByte(at);
            if (next == '\\' ? body.getByte(at - 1) != '\\' : plainRun >= 5 && (next & 0xc0) != 0x80) {
                return at;
            }
            plainRun = next == '\\' ? 0 : plainRun + 1;
        }
        return end;
    }

    private void cut(int start, int end, @Nullable TextSample content, int knownSyntaxBytes) {
        int length = end - start;
        if (length > TextSample.BYTES) {
            Cut last = cuts.isEmpty() ? Cut.ORIGIN : cuts.get(cuts.size() - 1);
            int textBytes = content == null
                    ? length
                    : Math.max(0, content.textBytes(body, start, end, sample) - knownSyntaxBytes);
            cuts.add(new Cut(start, end, last.skippedBytes() + length, last.syntaxBytes() + length - textBytes));
        }
    }
}
