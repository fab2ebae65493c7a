package io.headgate.server.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.core.call.CallSize;
import io.headgate.server.wire.ByteSearch;
import io.headgate.server.wire.Bytes;
import io.netty.buffer.ByteBuf;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@code model} and {@code stream} fields of a multipart form (RFC 7578), wherever they stand. Netty's
 * multipart decoder copies every part and gives no offsets, and a splice needs offsets.
 */
final class FormInspection implements Inspection {
    private static final String DISPOSITION = "content-disposition:";
    private static final Predicate<String> HEADER_LINE =
            Pattern.compile("^[\\w-]+:").asPredicate();
    private static final byte[] BLANK_LINE = Bytes.ascii("\r\n\r\n");
    private static final int MAX_PART_HEAD_BYTES = 8 << 10;
    private static final int MAX_PARTS = 1000;

    private final String boundary;
    private final int bodyBytes;
    private final List<Span> parts = new ArrayList<>();
    private final Set<String> checkedFieldsRead = new HashSet<>();
    private int firstDelimiter;
    private String model = "";
    private @Nullable Span modelSpan;
    private boolean streamed;

    private FormInspection(String boundary, int bodyBytes) {
        this.boundary = boundary;
        this.bodyBytes = bodyBytes;
    }

    static boolean isForm(@Nullable String contentType) {
        return contentType != null && contentType.toLowerCase(Locale.ROOT).startsWith("multipart/form-data");
    }

    static FormInspection of(String contentType, ByteBuf body) throws RefusedException {
        FormInspection form = new FormInspection(HeaderParameters.only("boundary", contentType), body.readableBytes());
        form.readParts(body);
        return form;
    }

    private void readParts(ByteBuf body) throws RefusedException {
        byte[] delimiter = ("\r\n--" + boundary).getBytes(ISO_8859_1);
        firstDelimiter = textAt(body, 0, 2).equals("\r\n") ? 2 : 0;
        int start = firstDelimiter + delimiter.length - 2;
        if (!textAt(body, firstDelimiter, start - firstDelimiter).equals("--" + boundary)) {
            throw malformed();
        }
        while (textAt(body, start, 2).equals("\r\n")) {
            if (parts.size() == MAX_PARTS) {
                throw RefusedException.badRequest("The multipart body has more than " + MAX_PARTS + " parts.");
            }
            int end = find(body, start, bodyBytes, delimiter);
            int headEnd = find(body, start, end, BLANK_LINE);
            if (headEnd - start > MAX_PART_HEAD_BYTES) {
                throw RefusedException.badRequest(
                        "A multipart part has more than " + MAX_PART_HEAD_BYTES + " bytes of headers.");
            }
            readPart(body, new Span(start, end), headEnd);
            start = end + delimiter.length;
        }
        // Parsers disagree about what may follow, and one of them could find another part there.
        if (bodyBytes - start > MAX_PART_HEAD_BYTES
                || !textAt(body, start, MAX_PART_HEAD_BYTES).stripTrailing().equals("--")) {
            throw malformed();
        }
    }

    private String textAt(ByteBuf body, int start, int most) {
        return body.toString(start, Math.min(most, bodyBytes - start), ISO_8859_1);
    }

    private static RefusedException malformed() {
        return RefusedException.badRequest(
                "The multipart body is cut short, does not match its boundary, or has a preamble or an epilogue.");
    }

    private void readPart(ByteBuf body, Span part, int headEnd) throws RefusedException {
        parts.add(part);
        List<String> lines = textAt(body, part.start(), headEnd - part.start())
                .lines()
                .skip(1)
                .toList();
        List<String> dispositions = lines.stream()
                .filter(line -> line.regionMatches(true, 0, DISPOSITION, 0, DISPOSITION.length()))
                .toList();
        if (dispositions.size() != 1 || !lines.stream().allMatch(HEADER_LINE)) {
            throw RefusedException.badRequest("Each multipart part needs one Content-Disposition, and plain headers.");
        }
        String name = HeaderParameters.only("name", dispositions.getFirst());
        Span value = new Span(headEnd + BLANK_LINE.length, part.end());
        Inspection.checkLetterCase(name);
        if (CHECKED_FIELDS.contains(name) && !checkedFieldsRead.add(name)) {
            throw Inspection.repeated(name);
        }
        if (name.equals("model")) {
            modelSpan = value;
            model = Inspection.checkedModel(shortText(body, value));
        } else if (name.equals("stream")) {
            streamed = shortText(body, value).equalsIgnoreCase("true");
        }
    }

    private static String shortText(ByteBuf body, Span value) {
        return body.toString(value.start(), Math.min(value.length(), MAX_MODEL_CHARS + 1), UTF_8);
    }

    private static int find(ByteBuf body, int from, int to, byte[] wanted) throws RefusedException {
        int at = ByteSearch.indexOf(body, wanted, from, to);
        if (at < 0) {
            throw malformed();
        }
        return at;
    }

    @Override
    public String model() {
        return model;
    }

    @Override
    public boolean streamed() {
        return streamed;
    }

    @Override
    public CallSize size(long outputCap) {
        return new CallSize(0, 0, CallSize.NO_CAP, bodyBytes);
    }

    @Override
    public ByteBuf rewrite(ByteBuf body, Rewrite rewrite) {
        Splice splice = new Splice();
        if (!rewrite.model().equals(model)) {
            String part = "--" + boundary + "\r\nContent-Disposition: form-data; name=\"model\"\r\n\r\n"
                    + rewrite.model() + "\r\n";
            splice.replace(
                    modelSpan != null ? modelSpan : Span.at(firstDelimiter),
                    modelSpan != null ? rewrite.model() : part);
        }
        return splice.applyTo(body);
    }

    /** Leaves the boundary out, because a client picks a new one each time it sends the same form. */
    @Override
    public void digest(ByteBuf body, MessageDigest digest) {
        for (Span part : parts) {
            Arrays.stream(body.nioBuffers(part.start(), part.length())).forEach(digest::update);
        }
    }
}
