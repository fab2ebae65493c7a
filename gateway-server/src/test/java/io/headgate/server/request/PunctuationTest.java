package io.headgate.server.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PunctuationTest {
    /** The last three hold bytes that differ from a quote, a bracket and a backslash only in the high bit. */
    private static final String LETTERS = "[]\"\\\\ab{}|Z^\u00a2\u06c0\u0700";

    private static final Map<String, Long> WANTED = Map.of(
            "\"", Punctuation.QUOTES,
            "[]", Punctuation.SQUARE_BRACKETS,
            "[]{}", Punctuation.BRACKETS,
            "\"[]{}", Punctuation.QUOTES | Punctuation.BRACKETS);

    @Test
    void stopsWhereAByteByByteReaderWouldWhateverTheStringsHold() {
        for (int seed = 0; seed < 200; seed++) {
            byte[] json = json(seed);
            for (var wanted : WANTED.entrySet()) {
                assertThat(rest(new Punctuation(Unpooled.wrappedBuffer(json)), wanted.getValue()))
                        .as("%s, seed %d", wanted.getKey(), seed)
                        .isEqualTo(offsetsOf(wanted.getKey(), json));
            }
        }
    }

    @Test
    void goesBackToAnyBracket() {
        for (int seed = 0; seed < 200; seed += 5) {
            byte[] json = json(seed);
            List<Integer> brackets = offsetsOf("[]{}", json);
            Punctuation punctuation = new Punctuation(Unpooled.wrappedBuffer(json));
            rest(punctuation, Punctuation.BRACKETS);
            int chosen = new Random(seed).nextInt(brackets.size());

            punctuation.rewindTo(brackets.get(chosen));

            assertThat(rest(punctuation, Punctuation.BRACKETS))
                    .as("seed %d", seed)
                    .isEqualTo(brackets.subList(chosen + 1, brackets.size()));
        }
    }

    @Test
    void staysAtTheEnd() {
        Punctuation punctuation = new Punctuation(Unpooled.wrappedBuffer(("[" + " ".repeat(99)).getBytes(UTF_8)));

        assertThat(rest(punctuation, Punctuation.SQUARE_BRACKETS)).containsExactly(0);
        assertThat(punctuation.next(Punctuation.BRACKETS)).isEqualTo(-1);
        assertThat(new Punctuation(Unpooled.EMPTY_BUFFER).next(Punctuation.QUOTES))
                .isEqualTo(-1);
    }

    private static List<Integer> rest(Punctuation punctuation, long wanted) {
        List<Integer> offsets = new ArrayList<>();
        for (int at; (at = punctuation.next(wanted)) >= 0; ) {
            offsets.add(at);
        }
        return offsets;
    }

    private static List<Integer> offsetsOf(String wanted, byte[] json) {
        List<Integer> offsets = new ArrayList<>();
        boolean inString = false;
        for (int at = 0; at < json.length; at += json[at] == '\\' ? 2 : 1) {
            inString ^= json[at] == '"';
            if (wanted.indexOf(json[at]) >= 0 && (json[at] == '"' || !inString)) {
                offsets.add(at);
            }
        }
        return offsets;
    }

    /** Every other one is cut short, and every fifth spans many windows. */
    private static byte[] json(int seed) {
        Random random = new Random(seed);
        byte[] json = array(random, seed % 5 == 0 ? 700 : 4).toString().getBytes(UTF_8);
        return seed % 2 == 0 ? json : Arrays.copyOf(json, 1 + random.nextInt(json.length));
    }

    private static ArrayNode array(Random random, int size) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        for (int i = 0; i < size; i++) {
            StringBuilder text = new StringBuilder("x".repeat(random.nextInt(8) == 0 ? random.nextInt(300) : 0));
            random.ints(random.nextInt(20), 0, LETTERS.length()).forEach(letter -> text.append(LETTERS.charAt(letter)));
            array.add(text.toString()).addObject().set(text.toString(), array(random, random.nextInt(2)));
        }
        return array;
    }
}
