package io.headgate.server.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelConfig;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import org.junit.jupiter.api.Test;

class ReadBuffersTest {
    @Test
    void fullReadsGrowTheBuffersToTheirLimitAndNoFurther() {
        RecvByteBufAllocator.ExtendedHandle socket = new ReadBuffers(256 << 10).newHandle();
        ChannelConfig config = new EmbeddedChannel().config();
        int capacity = 0;
        for (int read = 0; read < 20; read++) {
            ByteBuf buffer = socket.allocate(UnpooledByteBufAllocator.DEFAULT);
            capacity = buffer.capacity();
            assertThat(buffer.isReadable()).isFalse();
            assertThat(buffer.writerIndex()).isEqualTo(capacity < 32 << 10 ? 0 : 2048);
            socket.attemptedBytesRead(buffer.writableBytes());
            socket.lastBytesRead(buffer.writableBytes());
            buffer.release();
            if (read % 2 == 1) {
                socket.readComplete();
                socket.reset(config);
            }
        }
        assertThat(capacity).isEqualTo(256 << 10);
    }
}
