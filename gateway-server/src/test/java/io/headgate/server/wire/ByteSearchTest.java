package io.headgate.server.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ByteSearchTest {
    private static final String LETTERS = "\r-\u008d\u00ad";

    @Test
    void findsWhatAStringSearchDoes() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            String text = text(random, 1 + random.nextInt(30_000));
            String wanted = text(random, 1 + random.nextInt(8));
            int to = 1 + random.nextInt(text.length());
            int from = random.nextInt(to);

            assertThat(indexOf(text, wanted, from, to))
                    .as("seed %d", seed)
                    .isEqualTo(text.substring(0, to).indexOf(wanted, from));
        }
    }

    @Test
    void findsAMatchAcrossTheEdgeOfAWindowAndAtTheVeryEnd() {
        for (int at = 8180; at < 8200; at++) {
            String text = "x".repeat(at) + "\r\n--b";

            assertThat(indexOf(text, "\r\n--b", 0, text.length())).isEqualTo(at);
            assertThat(indexOf(text, "\r\n--b", 0, text.length() - 1)).isEqualTo(-1);
        }
    }

    private static int indexOf(String text, String wanted, int from, int to) {
        return ByteSearch.indexOf(Unpooled.copiedBuffer(text, ISO_8859_1), wanted.getBytes(ISO_8859_1), from, to);
    }

    private static String text(Random random, int length) {
        StringBuilder text = new StringBuilder();
        random.ints(length, 0, LETTERS.length()).forEach(letter -> text.append(LETTERS.charAt(letter)));
        return text.toString();
    }
}
