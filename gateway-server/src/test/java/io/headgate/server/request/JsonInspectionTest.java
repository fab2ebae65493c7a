package io.headgate.server.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.core.call.CallSize;
import io.headgate.core.config.Limits;
import io.headgate.core.provider.Api;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

class JsonInspectionTest {
    private static final JsonMapper JSON = new JsonMapper();

    private static Inspection inspect(Api api, String body) throws RefusedException {
        return JsonInspection.of(api, Unpooled.wrappedBuffer(body.getBytes(UTF_8)));
    }

    private static CallSize size(String body) throws RefusedException {
        return inspect(Api.CHAT, body).size(Limits.UNSET);
    }

    private static String rewritten(String body, Rewrite rewrite) throws RefusedException {
        ByteBuf bytes = Unpooled.wrappedBuffer(body.getBytes(UTF_8));
        ByteBuf result = JsonInspection.of(Api.CHAT, bytes).rewrite(bytes, rewrite);
        String text = result.toString(UTF_8);
        result.release();
        assertThat(bytes.refCnt()).isEqualTo(1);
        return text;
    }

    private static String userSays(String content) {
        return "{\"model\":\"m\",\"messages\":[{\"role\":\"user\",\"content\":" + content + "}]}";
    }

    @Test
    void textCostsAQuarterOfItsUtf8BytesAndOneTokenATurn() throws Exception {
        assertThat(size(userSays('"' + "a".repeat(400) + '"')).promptTokens()).isEqualTo(101);
        assertThat(size(userSays('"' + "\u4f60".repeat(4000) + '"')).promptTokens())
                .isEqualTo(3001);
        assertThat(size(userSays('"' + "\\u4f60".repeat(4000) + '"')).promptTokens())
                .isBetween(3001L, 3050L);
    }

    @Test
    void mediaCostsWhatProvidersChargeAndNotItsBase64Length() throws Exception {
        String data = "A".repeat(2_000_000);
        String image = "[{\"type\":\"image_url\",\"image_url\":{\"url\":\"data:image/png;base64," + data + "\"%s}}]";
        assertThat(size(userSays(image.formatted(""))).promptTokens()).isEqualTo(766);
        assertThat(size(userSays(image.formatted(",\"detail\":\"low\""))).promptTokens())
                .isEqualTo(86);
        String audio = "[{\"input_audio\":{\"data\":\"" + data + "\",\"format\":\"wav\"},\"type\":\"input_audio\"}]";
        assertThat(size(userSays(audio)).promptTokens()).isEqualTo(321);
        String claude = "[{\"type\":\"image\",\"source\":{\"type\":\"base64\",\"data\":\"" + data + "\"}}]";
        assertThat(inspect(Api.MESSAGES, userSays(claude)).size(0).promptTokens())
                .isEqualTo(1601);
    }

    @Test
    void toolsAndTokenIdsAreCounted() throws Exception {
        CallSize size = size("{\"model\":\"m\",\"prompt\":[[1,2,3],[4]],\"tools\":[\"" + "t".repeat(996) + "\"]}");
        assertThat(size.toolTokens()).isEqualTo(250);
        assertThat(size.promptTokens()).isEqualTo(254);
        assertThat(size("{\"model\":\"m\",\"prompt\":[[ 1 ],[ ],[],[2]]}").promptTokens())
                .isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"EMBEDDINGS,input,','", "COMPLETIONS,prompt,', '"})
    void longListsOfInputsAreEstimatedAndWhatFollowsThemIsRead(Api api, String field, String comma) throws Exception {
        String body = "{\"" + field + "\": [%s], \"model\": \"m\"}";
        String ids = new Random(1)
                .ints(20_000, 0, 100_000)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(comma));
        String texts = String.join(comma, Collections.nCopies(1000, '"' + "[word] a".repeat(10) + '"'));

        for (String list : List.of(ids, "[" + ids + "]", texts)) {
            Inspection inspection = inspect(api, body.formatted(list));
            assertThat(inspection.model()).isEqualTo("m");
            assertThat(inspection.size(Limits.UNSET).promptTokens()).isBetween(19_400L, 20_600L);
        }
    }

    @Test
    void aLongConversationCostsWhatItsTurnsDoAndHidesNoPart() throws Exception {
        String image = "[{\"type\":\"image_url\",\"image_url\":{\"url\":\"u\"}}]";
        String file = "[{\"type\":\"file\",\"file\":{\"file_id\":\"file-1\"}}]";
        for (int seed = 0; seed < 40; seed++) {
            Random random = new Random(seed);
            ObjectNode body = JSON.createObjectNode();
            ArrayNode messages = body.putArray("messages");
            long turnByTurn = 0;
            int files = 0;
            for (int turn = 0; turn < 200; turn++) {
                int kind = random.nextInt(40);
                String text = JSON.writeValueAsString("a}] {[".repeat(3 + random.nextInt(kind == 2 ? 2000 : 60)));
                String alone = userSays(kind == 0 ? image : kind == 1 ? file : text);
                messages.add(JSON.readTree(alone).at("/messages/0"));
                turnByTurn += size(alone).promptTokens();
                files += kind == 1 ? 1 : 0;
            }
            body.put("model", "m");
            String json = seed % 2 == 0 ? body.toString() : body.toPrettyString();

            Inspection inspection = inspect(Api.CHAT, json);
            assertThat(inspection.size(Limits.UNSET).promptTokens())
                    .as("seed %d", seed)
                    .isBetween(turnByTurn - 200, turnByTurn);
            assertThat(inspection.references()).hasSize(files);
            assertThat(JSON.readTree(rewritten(json, new Rewrite("n", Limits.UNSET, "", false))))
                    .isEqualTo(body.put("model", "n"));
        }
    }

    @Test
    void aReferenceBehindALongTextInAResponsesInputIsSeen() throws Exception {
        String body = "{\"input\":[\"" + "a".repeat(9000) + "\",{\"type\":\"item_reference\",\"id\":\"msg_1\"}]}";

        assertThat(inspect(Api.RESPONSES, body).references())
                .containsExactly(new StateRef(StateRef.Kind.ITEM, "msg_1"));
    }

    @Test
    void anthropicsSearchResultsAreTextAndNoReference() throws Exception {
        Inspection inspection =
                inspect(Api.MESSAGES, "{\"messages\":[{\"encrypted_content\":\"" + "a".repeat(4000) + "\"}]}");

        assertThat(inspection.references()).isEmpty();
        assertThat(inspection.size(Limits.UNSET).promptTokens()).isEqualTo(1000);
    }

    @Test
    void aQuotedStreamFlagIsRead() throws Exception {
        assertThat(inspect(Api.CHAT, "{\"stream\":\"true\"}").streamed()).isTrue();
        assertThat(inspect(Api.CHAT, "{\"stream\":\"false\"}").streamed()).isFalse();
    }

    @Test
    void theLargerOfTwoOutputCapsCountsForEachChoice() throws Exception {
        assertThat(size("{\"max_tokens\":1,\"max_completion_tokens\":10000,\"n\":3}")
                        .outputCap())
                .isEqualTo(30_000);
        assertThat(size("{\"max_tokens\":null}").outputCap()).isEqualTo(CallSize.NO_CAP);
        assertThat(size("{\"max_tokens\":1e30,\"n\":1e30}").outputCap()).isPositive();
    }

    @Test
    void aSpliceLeavesEveryOtherByteAlone() throws Exception {
        assertThat(rewritten("{ \"x\": 1.10, \"model\" :\t\"a\" ,\"y\":\"\\u00e9\"}", new Rewrite("b\"", 0, "", false)))
                .isEqualTo("{ \"x\": 1.10, \"model\" :\t\"b\\\"\" ,\"y\":\"\\u00e9\"}");
        assertThat(rewritten("{}", new Rewrite("b", 5, "max_tokens", false)))
                .isEqualTo("{\"model\":\"b\",\"max_tokens\":5}");
    }

    @Test
    void aToolCallsOwnIdsAreNoReferences() throws Exception {
        String toolUse = "[{\"type\":\"tool_use\",\"input\":{\"id\":\"42\",\"file_id\":\"7\"}},{\"id\":\"1\"}]";
        assertThat(inspect(Api.MESSAGES, userSays(toolUse)).references()).isEmpty();
    }

    @Test
    void aNumberOfChoicesInQuotesCountsOrIsRefused() throws Exception {
        assertThat(size("{\"max_tokens\":10,\"n\":\"8\"}").outputCap()).isEqualTo(80);
        assertThatThrownBy(() -> size("{\"n\":\" 1_0\"}")).hasMessageContaining("must be numbers");
    }

    @ParameterizedTest
    @CsvSource({"8000, 4000", "4000, 2000", "1500, 1024", "8001, 8000"})
    void aThinkingBudgetIsKeptBelowAnOperatorsCap(long cap, long budget) throws Exception {
        String body = "{\"max_tokens\":%d,\"thinking\":{\"type\":\"enabled\",\"budget_tokens\":%d}}";

        assertThat(rewritten(body.formatted(32_000, 8000), new Rewrite("", cap, "max_tokens", false)))
                .isEqualTo(body.formatted(cap, budget));
    }

    @Test
    void anOperatorsCapOnlyLowers() throws Exception {
        Rewrite cap = new Rewrite("", 100, "max_tokens", false);
        assertThat(rewritten("{\"max_completion_tokens\":4000}", cap)).isEqualTo("{\"max_completion_tokens\":100}");
        assertThat(rewritten("{\"max_tokens\":7}", cap)).isEqualTo("{\"max_tokens\":7}");
        assertThat(rewritten("{\"max_tokens\":null}", cap)).isEqualTo("{\"max_tokens\":100}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "{}", "{\"other\":1}", "{\"other\":1,\"include_usage\":false}"})
    void usageIsAskedForWhateverOptionsWereThere(String options) throws Exception {
        JsonNode body = JSON.readTree(rewritten("{\"stream_options\":" + options + "}", new Rewrite("", 0, "", true)));
        assertThat(body.at("/stream_options/include_usage").booleanValue()).isTrue();
        assertThat(body.at("/stream_options").has("other")).isEqualTo(options.contains("other"));
    }

    @Test
    void findsEveryKindOfReference() throws Exception {
        Inspection inspection = inspect(Api.RESPONSES, """
                {"previous_response_id":"resp_1","conversation":{"id":"conv_1"},"input":[
                 {"type":"item_reference","id":"msg_1"},{"type":"message","id":"msg_2","role":"user","content":"hi"},
                 {"type":"reasoning","encrypted_content":"gAAA"},{"type":"input_file","file_id":"file_1"}]}""");
        assertThat(inspection.references())
                .extracting(StateRef::id)
                .containsExactly("resp_1", "conv_1", "msg_1", "gAAA", "file_1");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5000})
    void aProvidersOwnToolsReferToItsStoresAndFiles(int descriptionBytes) throws Exception {
        Inspection inspection = inspect(Api.RESPONSES, """
                {"tools":[{"type":"function","description":"%s","parameters":{"default":{"file_ids":["no"]}}},
                 {"type":"file_search","vector_store_ids": ["vs_1","vs_2"]},
                 {"type":"code_interpreter","container":{"file_ids":["file_1"]}}],"model":"m"}""".formatted("d".repeat(descriptionBytes)));

        assertThat(inspection.references()).extracting(StateRef::id).containsExactly("vs_1", "vs_2", "file_1");
        assertThat(inspection.model()).isEqualTo("m");
        assertThat(inspection.size(Limits.UNSET).toolTokens())
                .isBetween(descriptionBytes / 4L + 45, descriptionBytes / 4L + 60);
    }

    @Test
    void anImageEditAndAToolsMaskReferToTheirFiles() throws Exception {
        String edit = "{\"images\":[{\"file_id\":\"file_1\"},{\"image_url\":\"u\"}],\"mask\":{\"file_id\":\"file_2\"}}";
        String tool = "{\"tools\":[{\"type\":\"image_generation\",\"input_image_mask\":{\"file_id\":\"file_3\"}}]}";

        assertThat(inspect(Api.IMAGES, edit).references())
                .extracting(StateRef::id)
                .containsExactly("file_1", "file_2");
        assertThat(inspect(Api.RESPONSES, tool).references())
                .extracting(StateRef::id)
                .containsExactly("file_3");
    }

    @Test
    void escapesHideNoReference() throws Exception {
        String id = "\\u0061".repeat(60);
        String body = "{\"input\":[{\"content\":\"" + "t".repeat(9000) + "\"},{\"file\\u005fid\":\"" + id + "\"}]}";

        assertThat(inspect(Api.RESPONSES, body).references())
                .extracting(StateRef::id)
                .containsExactly("a".repeat(60));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"messages":[{"content":"~"}],"x":nul}    | near byte 9037: Unrecognized token 'nul'
            {"messages":[{"content":"~"]],"x":1}      | near byte 9027: Unexpected close marker ']'
            {"tools":[{"description":"~"}},"x":1}     | near byte 9029: Unexpected close marker '}'
            {"messages":[{"content":"~}],"x":1}       | near byte 9030: Unexpected character ('x'
            {"messages":[{"content":"~"}              | it ends too soon
            {"x":"~","model":"a","model":"b"}         | 'model' twice
            {"model":"~"}                             | longer than 256
            """)
    void aFaultInOrBehindALongValueIsNamed(String body, String cause) {
        assertThatThrownBy(() -> size(body.replace("~", "t".repeat(9000))))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"messages", "tools", "metadata"})
    void nestingHasOneLimitInEveryField(String field) throws Exception {
        String body = "{\"" + field + "\":%s\"" + "t".repeat(9000) + "\"%s,\"model\":\"m\"}";

        assertThat(inspect(Api.CHAT, body.formatted("[".repeat(255), "]".repeat(255)))
                        .model())
                .isEqualTo("m");
        assertThatThrownBy(() -> size(body.formatted("[".repeat(256), "]".repeat(256))))
                .hasMessageContaining("nests deeper than 256");
    }

    @Test
    void aToolCallsInputCountsTowardsTheNestingLimit() throws Exception {
        String body = "{\"model\":\"m\",\"messages\":%s\"" + "t".repeat(9000) + "\",{\"input\":{}}%s}";

        assertThat(size(body.formatted("[".repeat(253), "]".repeat(253))).promptTokens())
                .isEqualTo(2251);
        assertThatThrownBy(() -> size(body.formatted("[".repeat(254), "]".repeat(254))))
                .hasMessageContaining("nests deeper than 256");
    }

    @ParameterizedTest
    @CsvSource({"m, 256", "\\u006d, 256", "\u00e9, 128", "\\u00e9, 128"})
    void aModelNameMayHave256BytesHoweverItIsEscaped(String letter, int most) throws Exception {
        String body = "{\"model\":\"%s\"}";

        assertThat(inspect(Api.CHAT, body.formatted(letter.repeat(most))).model())
                .hasSize(most);
        for (int tooMany : new int[] {most + 1, 9000}) {
            assertThatThrownBy(() -> size(body.formatted(letter.repeat(tooMany))))
                    .hasMessageContaining("longer than 256 bytes");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\\u0000b", "\\u001b[31m", "a\\r\\nb", "\\u0085", "\\ud800", "a\\udc00\\ud800"})
    void aModelNameMustBeText(String escaped) {
        assertThatThrownBy(() -> size("{\"model\":\"" + escaped + "\"}"))
                .hasMessageContaining("a control character or half of a surrogate pair");
    }

    @Test
    void aModelNameMayHoldAWholeSurrogatePair() throws Exception {
        assertThat(inspect(Api.CHAT, "{\"model\":\"\\ud83e\\udd99 3\"}").model())
                .isEqualTo(Character.toString(0x1f999) + " 3");
    }

    @Test
    void aCallMayReferTo4096StoredItems() throws Exception {
        String body = "{\"input\":[%s\"end\"]}";
        String item = "{\"type\":\"item_reference\",\"id\":\"i\"},";

        assertThat(inspect(Api.RESPONSES, body.formatted(item.repeat(4096))).references())
                .hasSize(4096);
        assertThatThrownBy(() -> inspect(Api.RESPONSES, body.formatted(item.repeat(4097))))
                .hasMessageContaining("more than 4096 stored items");
    }

    @Test
    void aDocumentToRankRefersToNothing() throws Exception {
        assertThat(inspect(Api.RERANK, "{\"documents\":[{\"file_id\":\"7\"}]}").references())
                .isEmpty();
    }

    @Test
    void aCapOfZeroIsSizedAsItIsSent() throws Exception {
        String body = "{\"max_tokens\":0}";

        assertThat(inspect(Api.CHAT, body).size(100).outputCap()).isEqualTo(100);
        assertThat(inspect(Api.COMPLETIONS, body).size(100).outputCap()).isZero();
    }

    @Test
    void laterTurnsOfAConversationHaveItsKey() throws Exception {
        String opening = "{\"messages\":[{\"role\":\"system\",\"content\":\"" + "s".repeat(5000)
                + "\"},{\"role\":\"user\",\"content\":\"%s\"}%s]}";
        String laterTurns = ",{\"role\":\"assistant\",\"content\":\"a\"},{\"role\":\"user\",\"content\":\"b\"}";
        assertThat(key(opening.formatted("one", laterTurns)))
                .isEqualTo(key(opening.formatted("one", "")))
                .isNotEqualTo(key(opening.formatted("two", "")));
        assertThat(key(userSays("\"too short to cache\""))).isZero();
    }

    private static long key(String body) throws RefusedException {
        return inspect(Api.CHAT, body).conversationKey(Unpooled.wrappedBuffer(body.getBytes(UTF_8)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"model":"a","model":"b"}        | 'model' twice
            {"model":"a","mod\\u0065l":"b"}  | 'model' twice
            {"model":"a","Model":"b"}        | as 'model'
            {"model":"a","Max_Tokens":9}     | as 'max_tokens'
            {"model":7}                      | must be a string
            {"model":"a"                     | ends too soon
            {"model":"a"} {}                 | more after
            [1]                              | must be a JSON object
            {"model":"a",}                   | not valid JSON near byte
            """)
    void aBadBodyIsRefusedWithItsCause(String body, String cause) {
        assertThatThrownBy(() -> inspect(Api.CHAT, body))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void everyTruncationIsRefused() {
        String whole =
                "{\"model\":\"m\",\"stream\":false,\"max_tokens\":12,\"messages\":[{\"content\":\"a\",\"n\":true}],\"tools\":[1]}";
        for (int length = 0; length < whole.length(); length++) {
            String cut = whole.substring(0, length);
            assertThatThrownBy(() -> size(cut)).as(cut).isInstanceOf(RefusedException.class);
        }
    }

    @Test
    void deepNestingIsRefused() {
        assertThatThrownBy(() -> size("{\"messages\":" + "[".repeat(100_000))).hasMessageContaining("nests deeper");
    }

    @Test
    void randomBodiesAreSplicedExactlyAsATreeEditWouldBe() throws Exception {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            ObjectNode body = JSON.createObjectNode();
            List<Runnable> fields = new ArrayList<>(List.of(
                    () -> body.put("model", "from"),
                    () -> body.put("max_tokens", 500),
                    () -> body.set("messages", randomValue(random, 3)),
                    () -> body.set("unknown", randomValue(random, 3)),
                    () -> body.set("tools", randomValue(random, 2))));
            Collections.shuffle(fields, random);
            fields.forEach(Runnable::run);
            String text = random.nextBoolean() ? body.toString() : body.toPrettyString();

            String result = rewritten(text, new Rewrite("to", 9, "max_tokens", true));

            body.put("model", "to")
                    .put("max_tokens", 9)
                    .putObject("stream_options")
                    .put("include_usage", true);
            assertThat(JSON.readTree(result)).as("seed %d", seed).isEqualTo(body);
        }
    }

    private static JsonNode randomValue(Random random, int depth) {
        int kind = random.nextInt(depth == 0 ? 2 : 4);
        if (kind == 0) {
            return IntNode.valueOf(random.nextInt());
        }
        if (kind == 1) {
            return StringNode.valueOf(randomText(random, random.nextInt(4) == 0 ? 20_000 : 300));
        }
        ArrayNode array = JSON.createArrayNode();
        ObjectNode object = JSON.createObjectNode();
        for (int i = random.nextInt(4); i > 0; i--) {
            array.add(randomValue(random, depth - 1));
            object.set(random.nextBoolean() ? "model" : randomText(random, 300), array.get(array.size() - 1));
        }
        return kind == 2 ? array : object;
    }

    private static String randomText(Random random, int most) {
        List<String> pieces =
                List.of("a", "b", " ", ",", "\"", "\\", "\n", "\u0001", "\u00e9", "\u4f60", "\ud83d\ude00", "}");
        return random.ints(random.nextInt(most), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    }
}
