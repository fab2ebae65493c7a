package io.headgate.it.fuzz;

import static io.headgate.it.ScriptedProvider.event;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.call.Usage;
import io.headgate.core.provider.Api;
import io.headgate.server.reply.EventScanner;
import io.headgate.server.reply.ResponseIds;
import io.headgate.server.reply.StreamReader;
import io.headgate.server.reply.StreamReader.Kind;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.node.StringNode;

/** No bytes crash a reader, and no text that a model writes can pass for an error, an ending or a usage report. */
public final class StreamReaderFuzz {
    static final List<String> SEEDS = List.of(
            "data: {\"choices\":[{\"delta\":{\"content\":\"a\"},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n",
            "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":1,\"completion_tokens_details\":{\"reasoning_tokens\":2}}}\n\n",
            "data: {\"error\":{\"message\":\"x\"}}\n\n\\\"usage\\\": {\"total_tokens\":1e9}",
            event("content_block_delta", "\"delta\":{\"text\":\"a\"}") + event("message_stop", ""),
            event("error", "") + event("message_delta", "\"usage\":{\"output_tokens\":3}"),
            event("response.completed", "\"response\":{\"id\":\"r\",\"output\":[{\"id\":\"i\"}],\"usage\":{}}"));

    private static final String USAGE = "\"usage\":{\"input_tokens\":11,\"output_tokens\":7}";

    private static final ResponseIds.Sink NO_IDS = new ResponseIds.Sink() {
        @Override
        public void responseId(String id) {}

        @Override
        public void itemId(String id) {}
    };

    private StreamReaderFuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        for (Api api : List.of(Api.CHAT, Api.MESSAGES, Api.RESPONSES, Api.SPEECH)) {
            StreamReader reader = StreamReader.of(api, NO_IDS);
            read(reader, input);
            Usage usage = reader.usage(5, reader.wholeAtCleanEnd());
            assertThat(usage.outputTokens()).isNotNegative();
            assertThat(usage.cachedTokens()).isBetween(0L, usage.inputTokens());
        }

        String text = StringNode.valueOf("a" + new String(input, UTF_8)).toString();
        holdsOnlyText(
                Api.CHAT,
                "data: {\"choices\":[{\"delta\":{\"content\":" + text + "}}],\"usage\":null}\n\n",
                "data: {\"choices\":[]," + USAGE + "}\n\ndata: [DONE]\n\n");
        holdsOnlyText(
                Api.MESSAGES,
                event("content_block_delta", "\"delta\":{\"text\":" + text + "}"),
                event("message_delta", USAGE) + event("message_stop", ""));
        holdsOnlyText(
                Api.RESPONSES,
                event("response.output_text.delta", "\"delta\":" + text),
                event("response.completed", "\"response\":{" + USAGE + ",\"instructions\":" + text + "}"));
    }

    /** The first delta is parsed and later ones are only scanned, so there are two. */
    private static void holdsOnlyText(Api api, String delta, String ending) {
        StreamReader reader = StreamReader.of(api, NO_IDS);
        assertThat(read(reader, delta.repeat(2).getBytes(UTF_8))).containsExactly(Kind.CONTENT, Kind.CONTENT);
        assertThat(reader.wholeAtCleanEnd()).isFalse();
        assertThat(reader.usage(5, false).inputTokens()).isEqualTo(5);

        assertThat(read(reader, ending.getBytes(UTF_8))).endsWith(Kind.END).doesNotContain(Kind.ERROR);
        assertThat(reader.usage(5, true)).isEqualTo(Usage.reported(11, 7));
    }

    private static List<Kind> read(StreamReader reader, byte[] stream) {
        List<Kind> kinds = new ArrayList<>();
        new EventScanner((bytes, start, end) -> kinds.add(reader.read(bytes, start, end))).feed(stream, stream.length);
        return kinds;
    }
}
