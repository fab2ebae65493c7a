package io.headgate.server.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

class SkimmerTest {
    /** The last three hold bytes that differ from a quote, a bracket and a backslash only in the high bit. */
    private static final String LETTERS = "[]\"\\\\ ab{}|:,u\n\u00a2\u06c0\u0700";

    private static Skimmer skimmerOn(String json) throws IOException {
        Skimmer skimmer = new Skimmer(Unpooled.wrappedBuffer(json.getBytes(UTF_8)));
        skimmer.startAt(0, 0);
        return skimmer;
    }

    @Test
    void seesWhatAParserDoesWhateverTheStringsHold() throws IOException {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            JsonNode tree = array(random, seed % 5 == 0 ? 700 : 4);
            String json = seed % 2 == 0 ? tree.toString() : tree.toPrettyString();
            Skimmer skimmer = skimmerOn(json);

            expect(tree, skimmer, random);

            assertThat(skimmer.offset()).as("seed %d", seed).isEqualTo(json.getBytes(UTF_8).length - 1);
        }
    }

    private static void expect(JsonNode node, Skimmer skimmer, Random random) throws IOException {
        if (random.nextInt(8) == 0) {
            skimmer.skipValue();
        } else if (node.isString()) {
            assertThat(skimmer.text()).isEqualTo(kept(node.stringValue()));
        } else if (node.isArray()) {
            skimmer.enter();
            for (JsonNode element : node) {
                if (!element.isNumber()) {
                    assertThat(skimmer.nextElement()).isTrue();
                    expect(element, skimmer, random);
                }
            }
            assertThat(skimmer.nextElement()).isFalse();
        } else {
            skimmer.enter();
            for (var field : node.properties()) {
                if (!field.getValue().isNumber()) {
                    assertThat(skimmer.nextField()).isEqualTo(wordSpelled(field.getKey()));
                    expect(field.getValue(), skimmer, random);
                }
            }
            assertThat(skimmer.nextField()).isNull();
        }
    }

    private static String kept(String text) {
        return text.substring(0, Math.min(text.length(), Skimmer.KEPT_CHARS));
    }

    @Test
    void noValueThatIsCutShortEnds() {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            String json = array(random, seed % 5 == 0 ? 700 : 4).toString();
            String cut = json.substring(0, 1 + random.nextInt(json.length() - 1));

            assertThatThrownBy(() -> skimmerOn(cut).skipValue()).isInstanceOf(StreamReadException.class);
        }
    }

    @Test
    void aRowOfBackslashesAndAKeyAreReadAcrossEveryEdgeOfAWindow() throws IOException {
        for (int padding = 8130; padding < 8200; padding++) {
            Skimmer skimmer = skimmerOn(
                    "{\"a\":\"" + "x".repeat(padding) + "\\\\\\\"\\\\\",\"n\":1,\"encrypted_content\" : \"id\"}");
            skimmer.enter();

            assertThat(skimmer.nextField()).isEqualTo(Word.OTHER);
            assertThat(skimmer.textBytes()).isEqualTo(padding + 3);
            assertThat(skimmer.nextField()).isEqualTo(Word.ENCRYPTED_CONTENT);
            assertThat(skimmer.text()).isEqualTo("id");
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"NONE", "OTHER"})
    void aWordIsKnownByItsExactTextHoweverThatIsEscaped(Word word) throws IOException {
        String text = word.name().toLowerCase(Locale.ROOT);
        String allButLast = text.substring(0, text.length() - 1);

        assertThat(skimmerOn('"' + text + '"').word()).isEqualTo(word);
        assertThat(skimmerOn('"' + escaped(text) + '"').word()).isEqualTo(word);
        assertThat(skimmerOn('"' + allButLast + "!\"").word()).isEqualTo(Word.OTHER);
        assertThat(skimmerOn('"' + text + "\\u0000\"").word()).isEqualTo(Word.OTHER);
        assertThat(skimmerOn('"' + text + "\\n\"").word()).isEqualTo(Word.OTHER);
        assertThat(skimmerOn('"' + escaped(text).replace("u00", "u01") + '"').word())
                .isEqualTo(Word.OTHER);
    }

    @Test
    void aLongIdReadsTheSameHoweverItIsEscaped() throws IOException {
        String id = "abcdefg/".repeat(100);
        for (int plain = 0; plain < 7; plain++) {
            String json = '"' + id.substring(0, plain) + escaped(id.substring(plain)) + '"';

            assertThat(skimmerOn(json).text()).isEqualTo(kept(id));
        }
    }

    private static Word wordSpelled(String text) {
        return Arrays.stream(Word.values())
                .filter(word -> text.equals(word == Word.NONE ? "" : word.name().toLowerCase(Locale.ROOT)))
                .findAny()
                .orElse(Word.OTHER);
    }

    private static String escaped(String text) {
        return text.chars().mapToObj("\\u%04x"::formatted).collect(Collectors.joining());
    }

    private static ArrayNode array(Random random, int size) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        for (int i = 0; i < size; i++) {
            ObjectNode object = array.add(text(random)).add(i).addObject();
            object.put(text(random), i).set(text(random), array(random, random.nextInt(2)));
            object.put("type", text(random)).put("n", -1.5e30);
        }
        return array;
    }

    private static String text(Random random) {
        StringBuilder text = new StringBuilder("x".repeat(random.nextInt(8) == 0 ? random.nextInt(300) : 0));
        random.ints(random.nextInt(20), 0, LETTERS.length()).forEach(letter -> text.append(LETTERS.charAt(letter)));
        return text.toString();
    }
}
