package io.headgate.server.wire;

import static io.headgate.server.wire.MessageWriter.SHARED_PIECE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageWriterTest {
    private static final int[] SIZES = {0, 1, 300, SHARED_PIECE_BYTES - 1, SHARED_PIECE_BYTES, 40_000};

    private final EmbeddedChannel sender = new EmbeddedChannel();

    private MessageWriter begin(boolean chunked, int length) {
        MessageWriter writer = new MessageWriter(sender);
        HeadWriter head = HeadWriter.start().text("HTTP/1.1 200 OK").endLine();
        writer.begin(
                chunked ? head.header("transfer-encoding", "chunked") : head.header("content-length", length), chunked);
        return writer;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anyMixOfPiecesAndFlushesIsReadBackWholeAndLetGo(boolean chunked) {
        EmbeddedChannel receiver = new EmbeddedChannel(new HttpResponseDecoder(), new HttpObjectAggregator(1 << 20));
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            byte[] body = new byte[random.nextInt(100_000)];
            random.nextBytes(body);
            MessageWriter writer = begin(chunked, body.length);
            List<ByteBuf> lent = new ArrayList<>();
            for (int at = 0; at < body.length; ) {
                int size = Math.min(SIZES[random.nextInt(SIZES.length)], body.length - at);
                if (random.nextBoolean()) {
                    writer.append(body, at, at + size);
                } else {
                    lent.add(Unpooled.directBuffer(size).writeBytes(body, at, size));
                    writer.append(lent.getLast());
                }
                if (random.nextInt(3) == 0) {
                    writer.flush();
                }
                at += size;
            }
            sender.writeAndFlush(writer.takeLast());
            for (ByteBuf sent; (sent = sender.readOutbound()) != null; ) {
                receiver.writeInbound(Unpooled.copiedBuffer(sent));
                sent.release();
            }

            FullHttpResponse received = receiver.readInbound();
            assertThat(received.decoderResult().isSuccess()).as("seed %d", seed).isTrue();
            assertThat(ByteBufUtil.getBytes(received.content()))
                    .as("seed %d", seed)
                    .isEqualTo(body);
            received.release();
            assertThat(lent).allMatch(ByteBuf::release, "held by its owner alone");
        }
    }

    @Test
    void aSharedPieceThatIsAllThereIsStillLeavesAtAFlush() {
        MessageWriter writer = begin(false, 1 << 20);
        ByteBuf piece = Unpooled.directBuffer().writeZero(SHARED_PIECE_BYTES);
        writer.append(piece);
        assertThat(piece.refCnt()).isEqualTo(2);

        writer.flush();
        sender.releaseOutbound();
        assertThat(piece.release()).isTrue();
    }
}
