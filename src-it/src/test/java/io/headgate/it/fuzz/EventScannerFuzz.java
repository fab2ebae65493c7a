package io.headgate.it.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.server.reply.EventScanner;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Wherever a stream is split, it gives the events that a reader of whole lines finds. */
public final class EventScannerFuzz {
    static final List<String> SEEDS = List.of(
            "data: one\n\ndata: two\n\n",
            "event: a\r\ndata: {}\r\n\r\n: comment\r\n\r\ndata: unfinished\r\n",
            "\n\n\r\ndata: a\ndata: b\n\r\n\ndata: c");

    private static final int EVERY_SPLIT_UP_TO_BYTES = 200;

    private EventScannerFuzz() {}

    public static void fuzzerTestOneInput(byte[] stream) {
        List<String> expected = byLines(new String(stream, ISO_8859_1));
        assertThat(scan(stream, 1, 1)).isEqualTo(expected);
        for (int split = 0; split <= stream.length; split += 1 + stream.length / EVERY_SPLIT_UP_TO_BYTES * 7) {
            assertThat(scan(stream, split, stream.length)).isEqualTo(expected);
        }
        // It looks back from the end, and does not take a blank line in the first two bytes for an event.
        int whole = stream.length - expected.getLast().length();
        assertThat(EventScanner.lastBoundary(Unpooled.wrappedBuffer(stream), 0, stream.length))
                .isEqualTo(whole > 2 ? whole : -1);
    }

    /** The events, and last what is unfinished. */
    private static List<String> scan(byte[] stream, int firstBytes, int laterBytes) {
        List<String> events = new ArrayList<>();
        EventScanner scanner =
                new EventScanner((bytes, start, end) -> events.add(new String(bytes, start, end - start, ISO_8859_1)));
        for (int at = 0, size = firstBytes; at < stream.length; at += size, size = laterBytes) {
            byte[] piece = Arrays.copyOfRange(stream, at, Math.min(stream.length, at + size));
            scanner.feed(piece, piece.length);
        }
        events.add(new String(scanner.unfinished(), ISO_8859_1));
        return events;
    }

    private static List<String> byLines(String stream) {
        List<String> events = new ArrayList<>();
        StringBuilder event = new StringBuilder();
        for (String line : stream.split("(?<=\n)", -1)) {
            event.append(line);
            if (line.equals("\n") || line.equals("\r\n")) {
                events.add(event.toString());
                event.setLength(0);
            }
        }
        events.add(event.toString());
        return events;
    }
}
