package io.headgate.server.upstream;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ChunkJoinerTest {
    private final EmbeddedChannel channel = new EmbeddedChannel(new ChunkJoiner());

    @Test
    void joinsOneReadsChunksAndKeepsTheEndBehindThem() {
        channel.writeInbound(chunk("a"));
        channel.writeInbound(chunk("b"), chunk("c"), LastHttpContent.EMPTY_LAST_CONTENT);

        assertThat(received()).containsExactly("a", "bc", "");
    }

    @Test
    void whatCameBeforeACloseIsPassedOn() {
        channel.writeOneInbound(chunk("a"));
        channel.close();

        assertThat(received()).containsExactly("a");
    }

    @Test
    void keepsTheOrderOfChunksOfAnySizeInBoundedBatches() {
        Random random = new Random(1);
        List<String> texts = random.ints(500, 'a', 'z')
                .mapToObj(letter -> Character.toString(letter).repeat(1 + random.nextInt(4200)))
                .toList();
        List<HttpContent> chunks = texts.stream().map(ChunkJoinerTest::chunk).toList();

        channel.writeInbound(chunks.toArray());

        List<String> received = received();
        assertThat(String.join("", received)).isEqualTo(String.join("", texts));
        assertThat(received).hasSizeLessThan(100).allMatch(text -> text.length() <= 32 << 10);
        assertThat(chunks).allMatch(chunk -> chunk.refCnt() == 0);
    }

    private static HttpContent chunk(String text) {
        return new DefaultHttpContent(Unpooled.copiedBuffer(text, US_ASCII));
    }

    private List<String> received() {
        List<String> texts = new ArrayList<>();
        for (HttpContent content = channel.readInbound(); content != null; content = channel.readInbound()) {
            texts.add(content.content().toString(US_ASCII));
            content.release();
        }
        return texts;
    }
}
