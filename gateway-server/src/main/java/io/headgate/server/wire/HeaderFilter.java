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
    private static final AsciiString OWN_PREFIX = AsciiString.cached("x-headgate-");
    private static final List<String> HOP_BY_HOP = List.of(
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

    /** Used as a set that ignores case and needs no copy of the name. */
    private final HttpHeaders dropped = new DefaultHttpHeaders();

    public HeaderFilter(Collection<String> alsoDropped) {
        HOP_BY_HOP.forEach(name -> dropped.add(AsciiString.of(name), ""));
        alsoDropped.forEach(name -> dropped.add(AsciiString.of(name), ""));
    }

    private static Set<String> namedByConnection(HttpHeaders headers) {
        String first = headers.get(HttpHeaderNames.CONNECTION);
        if (first == null || HttpHeaderValues.KEEP_ALIVE.contentEqualsIgnoreCase(first)) {
            return Set.of();
        }
        return headers.getAll(HttpHeaderNames.CONNECTION).stream()
                .flatMap(value -> Stream.of(value.split(",", -1)))
                .map(name -> name.strip().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    public void copy(HttpHeaders from, HeadWriter to) {
        Set<String> alsoHopByHop = namedByConnection(from);
        for (Iterator<Map.Entry<CharSequence, CharSequence>> all = from.iteratorCharSequence(); all.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> header = all.next();
            CharSequence name = header.getKey();
            if (!dropped.contains(name)
                    && !AsciiString.regionMatchesAscii(name, true, 0, OWN_PREFIX, 0, OWN_PREFIX.length())
                    && (alsoHopByHop.isEmpty()
                            || !alsoHopByHop.contains(name.toString().toLowerCase(Locale.ROOT)))) {
                to.header(name, header.getValue());
            }
        }
    }
}
