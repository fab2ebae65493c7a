package io.headgate.server.wire;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Copies the headers that may cross the gateway. Hop-by-hop ones never do (RFC 9110, section 7.6.1). */
public final class HeaderFilter {
    public static final List<String> HOP_BY_HOP_NAMES = List.of(
            "connection",
            "keep-alive",
            "proxy-connection",
            "proxy-authenticate",
            "proxy-authorization",
            "te",
            "trailer",
            "transfer-encoding",
            "upgrade",
            "content-length");

    public static final HeaderFilter HOP_BY_HOP =
            new HeaderFilter(new AsciiString[] {AsciiString.cached("x-headgate-")}).alsoDropping(HOP_BY_HOP_NAMES);

    /** Used as a set that ignores case and needs no copy of the name. */
    private final HttpHeaders dropped = new DefaultHttpHeaders();

    private final AsciiString[] droppedPrefixes;

    private HeaderFilter(AsciiString[] droppedPrefixes) {
        this.droppedPrefixes = droppedPrefixes;
    }

    public HeaderFilter alsoDroppingPrefixes(String... prefixes) {
        HeaderFilter wider = new HeaderFilter(
                Stream.concat(Stream.of(droppedPrefixes), Stream.of(prefixes).map(AsciiString::cached))
                        .toArray(AsciiString[]::new));
        wider.dropped.add(dropped);
        return wider;
    }

    /** With no names it is this same filter, which a hundred channels then share in the CPU's cache. */
    public HeaderFilter alsoDropping(Collection<String> names) {
        if (names.isEmpty()) {
            return this;
        }
        HeaderFilter wider = new HeaderFilter(droppedPrefixes);
        wider.dropped.add(dropped);
        names.forEach(name -> wider.dropped.add(AsciiString.of(name), ""));
        return wider;
    }

    private static Set<String> namedByConnection(HttpHeaders headers) {
        Iterator<? extends CharSequence> lines = headers.valueCharSequenceIterator(HttpHeaderNames.CONNECTION);
        if (!lines.hasNext()
                || (HttpHeaderValues.KEEP_ALIVE.contentEqualsIgnoreCase(lines.next()) && !lines.hasNext())) {
            return Set.of();
        }
        return headers.getAll(HttpHeaderNames.CONNECTION).stream()
                .flatMap(value -> Stream.of(value.split(",", -1)))
                .map(name -> name.strip().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    private boolean hasDroppedPrefix(CharSequence name) {
        for (AsciiString prefix : droppedPrefixes) {
            if (AsciiString.regionMatchesAscii(name, true, 0, prefix, 0, prefix.length())) {
                return true;
            }
        }
        return false;
    }

    public void copy(HttpHeaders from, HeadWriter to) {
        Set<String> alsoHopByHop = namedByConnection(from);
        for (Iterator<Map.Entry<CharSequence, CharSequence>> all = from.iteratorCharSequence(); all.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> header = all.next();
            CharSequence name = header.getKey();
            if (!dropped.contains(name)
                    && !hasDroppedPrefix(name)
                    && (alsoHopByHop.isEmpty()
                            || !alsoHopByHop.contains(name.toString().toLowerCase(Locale.ROOT)))) {
                to.header(name, header.getValue());
            }
        }
    }
}
