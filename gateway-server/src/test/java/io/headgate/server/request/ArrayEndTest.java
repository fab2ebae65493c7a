package io.headgate.server.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.netty.buffer.Unpooled;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ArrayEndTest {
    /** The last three hold bytes that differ from a quote, a bracket and a backslash only in the high bit. */
    private static final String LETTERS = "[]\"\\ab{}Z^\u00a2\u06c0\u0700";

    @Test
    void findsTheClosingBracketWhateverTheStringsHold() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            String array = array(random, seed % 10 == 0 ? 1500 : 4).toString();
            int length = array.getBytes(UTF_8).length;
            byte[] json = (array + "]\"]".repeat(seed % 4)).getBytes(UTF_8);

            assertThat(ArrayEnd.find(Unpooled.wrappedBuffer(json), 1))
                    .as("seed %d", seed)
                    .isEqualTo(length - 1);
            assertThat(ArrayEnd.find(Unpooled.wrappedBuffer(json, 0, 1 + random.nextInt(length - 1)), 1))
                    .as("cut short, seed %d", seed)
                    .isEqualTo(-1);
        }
    }

    private static ArrayNode array(Random random, int size) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        for (int i = 0; i < size; i++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(20), 0, LETTERS.length()).forEach(letter -> text.append(LETTERS.charAt(letter)));
            array.add(text.toString()).addObject().set(text.toString(), array(random, random.nextInt(2)));
        }
        return array;
    }
}
