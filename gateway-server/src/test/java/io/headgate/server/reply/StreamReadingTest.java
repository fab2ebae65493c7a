package io.headgate.server.reply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.call.Usage;
import io.headgate.core.provider.Api;
import io.headgate.server.reply.StreamReader.Kind;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class StreamReadingTest {
    private static final String CHAT = """
            : keep-alive

            data: {"choices":[],"prompt_filter_results":[]}

            data: {"choices":[{"delta":{"role":"assistant","content":""}}],"usage":null}

            data: {"choices":[{"delta":{"content":"\u4f60\u597d"}}],"usage":null}

            data: {"choices":[{"delta":{"content":"\\"usage\\":{\\"prompt_tokens\\":9} \\"error\\":{"}}],"usage":null}

            data: {"choices":[{"delta":{},"finish_reason":"stop"}],"usage":null}

            data: {"choices":[],"usage" : {"prompt_tokens":50,"completion_tokens":5003,
            data: "prompt_tokens_details":{"cached_tokens":20},"completion_tokens_details":{"reasoning_tokens":5000}}}

            data: [DONE]

            """;

    private static final String MESSAGES = """
            event: message_start
            data: {"type":"message_start","message":{"usage":{"input_tokens":10,"cache_read_input_tokens":700,\
            "cache_creation_input_tokens":90,"output_tokens":1}}}

            event: ping
            data: {"type": "ping"}

            event: content_block_delta
            data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"Hi"}}

            event: content_block_delta
            data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"!"}}

            event: message_delta
            data: {"type":"message_delta","usage":{"output_tokens":12}}

            event: message_stop
            data: {"type":"message_stop"}

            """;

    private static final String RESPONSES = """
            data: {"type":"response.created","response":{"id":"resp_1","error":null,"usage":null}}

            event: response.output_text.delta
            data: {"type":"response.output_text.delta","delta":"Hi"}

            event: response.completed
            data: {"type":"response.completed","response":{"id":"resp_1","output":[{"id":"rs_1",\
            "encrypted_content":"gA"}],"usage":{"input_tokens":8,"output_tokens":3,"total_tokens":11}}}

            """;

    /** Reads a stream that arrives in the given pieces. */
    private static final class Reading implements ResponseIds.Sink {
        final List<Kind> kinds = new ArrayList<>();
        final List<String> ids = new ArrayList<>();
        final ByteArrayOutputStream relayed = new ByteArrayOutputStream();
        final StreamReader reader;

        Reading(Api api, String stream, int... cuts) {
            reader = StreamReader.of(api, this);
            EventScanner scanner = new EventScanner((bytes, start, end) -> {
                kinds.add(reader.read(bytes, start, end));
                relayed.write(bytes, start, end - start);
            });
            byte[] all = stream.getBytes(UTF_8);
            int from = 0;
            for (int to : IntStream.concat(IntStream.of(cuts), IntStream.of(all.length))
                    .toArray()) {
                scanner.feed(Arrays.copyOfRange(all, from, to), to - from);
                from = to;
            }
        }

        @Override
        public void responseId(String id) {
            ids.add(id);
        }

        @Override
        public void itemId(String id) {
            ids.add(id);
        }
    }

    static Stream<Arguments> streams() {
        return Stream.of("\n", "\r\n")
                .flatMap(lineEnd -> Stream.of(
                        Arguments.of(
                                Api.CHAT,
                                CHAT.replace("\n", lineEnd),
                                new Usage(50, 20, 0, 5003, 5000, false),
                                "COMMENT FILLER FILLER CONTENT CONTENT FILLER USAGE_ONLY END"),
                        Arguments.of(
                                Api.MESSAGES,
                                MESSAGES.replace("\n", lineEnd),
                                new Usage(800, 700, 90, 12, 0, false),
                                "FILLER FILLER CONTENT CONTENT CONTENT END"),
                        Arguments.of(
                                Api.RESPONSES,
                                RESPONSES.replace("\n", lineEnd),
                                Usage.reported(8, 3),
                                "FILLER CONTENT END")));
    }

    @ParameterizedTest
    @MethodSource("streams")
    void readsTheSameAtEverySplitPoint(Api api, String stream, Usage usage, String kinds) {
        int length = stream.getBytes(UTF_8).length;
        List<int[]> splits = new ArrayList<>(List.of(IntStream.range(0, length).toArray()));
        for (int cut = 0; cut < length; cut++) {
            splits.add(new int[] {cut});
            splits.add(new Random(cut).ints(6, 0, length).sorted().toArray());
        }
        for (int[] cuts : splits) {
            Reading reading = new Reading(api, stream, cuts);
            assertThat(reading.kinds.stream().map(Kind::name)).containsExactly(kinds.split(" ", -1));
            assertThat(reading.relayed.toString(UTF_8)).isEqualTo(stream);
            assertThat(reading.reader.usage(1, true)).isEqualTo(usage);
            assertThat(reading.reader.ended()).isTrue();
        }
    }

    @Test
    void reportsWhatALaterCallCanReferTo() {
        assertThat(new Reading(Api.RESPONSES, RESPONSES).ids).containsExactly("resp_1", "resp_1", "rs_1", "gA");
    }

    @Test
    void aCutStreamIsNotWholeAndItsOutputIsEstimated() {
        String delta = "data: {\"choices\":[{\"delta\":{\"content\":\"twelve chars\"},\"finish_reason\":null}]}\n\n";
        StreamReader reader = new Reading(Api.CHAT, delta.repeat(50)).reader;
        assertThat(reader.wholeAtCleanEnd()).isFalse();
        assertThat(reader.usage(30, false)).isEqualTo(Usage.estimated(30, 150));
        assertThat(new Reading(Api.CHAT, delta + delta.replace("null", "\"stop\"")).reader.wholeAtCleanEnd())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"id\":\"1\",\"error\":\"oom\"}",
                "{\"object\":\"error\"}",
                "[{\"error\":{\"code\":429}}]",
                "{\"choices\":[{\"delta\":{\"content\":\"\"},\"error\":{\"code\":502}}]}",
                "{\"id\":\"1\",\"choices\":[],\"error\": {\"code\":429}}"
            })
    void anErrorAfterContentIsNoticed(String error) {
        String stream = "data: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\ndata: " + error + "\n\n";
        assertThat(new Reading(Api.CHAT, stream).kinds).containsExactly(Kind.CONTENT, Kind.ERROR);
    }

    @ParameterizedTest
    @EnumSource(names = {"CHAT", "SPEECH"})
    void onlyTheCallsOwnErrorCounts(Api api) {
        String stream = """
                data: {"choices":[{"delta":{"content":"a"},"content_filter_result":{"error":{"code":"content_filter_error"}}}]}

                data: {"choices":[{"delta":{"content":"b"}}],"error":{"message":"","code":null}}

                data: {"error":{"code":500}}

                """;
        assertThat(new Reading(api, stream).kinds).containsExactly(Kind.CONTENT, Kind.CONTENT, Kind.ERROR);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MESSAGES | 203 | 13 | {"usage":{"input_tokens":23,"iterations":[{"type":"compaction","input_tokens":180,"output_tokens":3},[1],{"input_tokens":23,"type":"message"}],"output_tokens":10}}
            CHAT     | 30  | 7  | {"usage":{"prompt_tokens":30,"completion_tokens":7},"usage_breakdown":{"models":[{"usage":{"prompt_tokens":20}},{"usage":{"prompt_tokens":10}}]}}
            """)
    void aCallInSeveralStepsIsCountedWhole(Api api, long input, long output, String json) {
        byte[] reply = json.getBytes(UTF_8);
        UsageTally tally = new UsageTally(api);
        tally.readLast(reply, 0, reply.length);
        assertThat(tally.usage(1, 1, true)).isEqualTo(Usage.reported(input, output));
    }

    @Test
    void openRoutersNameForTheEndOfAResponseEndsIt() {
        StreamReader reader = new Reading(Api.RESPONSES, RESPONSES.replace("completed", "done")).reader;
        assertThat(reader.ended()).isTrue();
        assertThat(reader.usage(1, true)).isEqualTo(Usage.reported(8, 3));
    }

    @Test
    void thinkingThatOnlyTheTotalShowsIsOutput() {
        byte[] reply =
                "{\"usage\":{\"prompt_tokens\":7,\"completion_tokens\":40,\"total_tokens\":109}}".getBytes(UTF_8);
        UsageTally tally = new UsageTally(Api.CHAT);
        tally.readLast(reply, 0, reply.length);
        assertThat(tally.usage(1, 1, true)).isEqualTo(Usage.reported(7, 102));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"choices\": [{\"delta\": {\"content\": \"\"}}]}",
                "{\"choices\":[{\"delta\":{\"role\":\"assistant\",\"content\":null},\"x\":\"y\"}]}",
                "{\"choices\":[]}",
                ""
            })
    void anEmptyChunkAfterContentIsNoProgress(String chunk) {
        String stream = "\ufeffdata: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\ndata: " + chunk + "\n\n";
        assertThat(new Reading(Api.CHAT, stream).kinds).containsExactly(Kind.CONTENT, Kind.FILLER);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RESPONSES | response.output_text.delta | "delta":"%s","obfuscation":"x"
            RESPONSES | response.output_text.delta | "item_id":"a:b", "delta" : "%s"
            MESSAGES  | content_block_delta        | "delta":{"type":"text_delta","text":"%s"}
            MESSAGES  | content_block_delta        | "delta": {"partial_json": "%s", "type": "input_json_delta"}
            CHAT      | chunk                      | "choices":[{"delta":{"role":"assistant","content":"%s"}}]
            """)
    void onlyADeltasTextOpensAStreamAndCountsAsOutput(Api api, String type, String fields) {
        String event = "event: " + type + "\ndata: {\"type\":\"" + type + "\"," + fields + "}\n\n";
        String twelveBytes = event.formatted("a\\\"quote\\\" b");
        Reading reading = new Reading(api, event.formatted("") + twelveBytes.repeat(10));
        assertThat(reading.kinds).startsWith(Kind.FILLER, Kind.CONTENT);
        assertThat(reading.reader.usage(30, false)).isEqualTo(Usage.estimated(30, 30));
    }

    @Test
    void aMegabyteOfDeltasWithinDeltasIsNoContent() {
        String event = "data: {" + "\"delta\":{".repeat(120_000) + "\n\n";
        assertThat(new Reading(Api.CHAT, event).kinds).containsExactly(Kind.FILLER);
    }

    @Test
    void noItemEndsInThePartOfABurstThatMayGoUnread() {
        Random random = new Random(7);
        for (int run = 0; run < 300; run++) {
            StringBuilder stream = new StringBuilder();
            for (int item = 0, items = 1 + random.nextInt(12); item < items; item++) {
                String mention = random.nextInt(5) == 0 ? "" : "\"item_id\":\"msg_" + item + "\",";
                String delta = "event: response.output_text.delta\ndata: {" + mention + "\"delta\":\"%s\"}\n\n";
                random.ints(random.nextInt(100), 0, 80)
                        .forEach(size -> stream.append(delta.formatted("a".repeat(size))));
                stream.append("event: response.output_item.done\ndata: {\"item\":{\"id\":\"msg_" + item + "\"}}\n\n");
            }
            int from = stream.indexOf("event:", random.nextInt(stream.lastIndexOf("event:") + 1));
            int to = from + random.nextInt(stream.length() - from + 1);
            int done = stream.substring(0, to).indexOf(".done", from);

            assertThat(new Reading(Api.RESPONSES, "")
                            .reader.firstUnskippable(Unpooled.copiedBuffer(stream, UTF_8), from, to))
                    .isEqualTo(done < 0 ? to : done);
        }
    }

    @Test
    void theScannerStopsAtTheEventThatIsEnoughAndSaysWhere() {
        List<String> events = new ArrayList<>();
        EventScanner scanner =
                new EventScanner((bytes, start, end) -> events.add(new String(bytes, start, end - start, UTF_8)));
        scanner.feed("data: a".getBytes(UTF_8), 7);
        byte[] rest = "\n\ndata: b\n\ndata: c\n\nda".getBytes(UTF_8);

        assertThat(scanner.feedUntil(() -> events.size() == 2, rest, rest.length))
                .isEqualTo(11);
        assertThat(events).containsExactly("data: a\n\n", "data: b\n\n");
        assertThat(scanner.unfinishedBytes()).isZero();
    }
}
