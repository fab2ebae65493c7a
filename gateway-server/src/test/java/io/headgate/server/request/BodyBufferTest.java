package io.headgate.server.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BodyBufferTest {
    private final MemoryBudget budget = new MemoryBudget(8 << 20);

    private BodyBuffer holding(byte[] bytes, boolean highestClass, int maxBytes) throws RefusedException {
        BodyBuffer buffer = new BodyBuffer(ByteBufAllocator.DEFAULT, budget, highestClass, maxBytes, -1);
        try {
            for (int at = 0; at < bytes.length; at += 7001) {
                buffer.append(Unpooled.wrappedBuffer(bytes, at, Math.min(7001, bytes.length - at)));
            }
            return buffer;
        } catch (RefusedException e) {
            buffer.release();
            throw e;
        }
    }

    @AfterEach
    void everythingIsGivenBack() {
        assertThat(budget.usedBytes()).isZero();
    }

    @Test
    void keepsALargeBodyIntact() throws Exception {
        byte[] bytes = new byte[1_000_000];
        new Random(1).nextBytes(bytes);
        BodyBuffer body = Compression.ZSTD.decode(holding(Zstd.compress(bytes), true, 2 << 20));
        assertThat(ByteBufUtil.getBytes(body.bytes())).isEqualTo(bytes);
        body.release();
    }

    @Test
    void slicesThatAreKeptAndPiecesThatAreCopiedStayInOrder() throws Exception {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            BodyBuffer body = new BodyBuffer(ByteBufAllocator.DEFAULT, budget, true, 1 << 20, -1);
            ByteBuf expected = Unpooled.buffer();
            List<ByteBuf> reads = new ArrayList<>();
            for (int count = 1 + seed % 5; count > 0; count--) {
                byte[] bytes = new byte[random.nextBoolean() ? 20_000 : 4096];
                random.nextBytes(bytes);
                expected.writeBytes(bytes);
                reads.add(Unpooled.directBuffer(bytes.length + 9).writeZero(9).writeBytes(bytes));
                body.append(reads.getLast().slice(9, bytes.length));
                reads.getLast().release();
            }
            assertThat(body.bytes()).as("seed %d", seed).isEqualTo(expected);
            body.release();
            assertThat(reads).allMatch(read -> read.refCnt() == 0);
        }
    }

    @Test
    void aBombStopsAtTheLimit() throws Exception {
        BodyBuffer bomb = holding(Zstd.compress(new byte[50 << 20]), true, 1 << 20);
        assertThatThrownBy(() -> Compression.ZSTD.decode(bomb)).hasMessageContaining("larger than the limit");
    }

    @Test
    void garbageIsNamedAsSuch() throws Exception {
        BodyBuffer garbage = holding(new byte[] {1, 2, 3}, true, 100);
        assertThatThrownBy(() -> Compression.GZIP.decode(garbage)).hasMessageContaining("not valid gzip");
    }

    @Test
    void lowerClassesLeaveRoomForSmallCallsOfTheHighest() throws Exception {
        BodyBuffer flood = holding(new byte[(7 << 20) - 100_000], false, 8 << 20);
        assertThatThrownBy(() -> holding(new byte[200_000], false, 8 << 20)).hasMessageContaining("as many request");
        holding(new byte[200_000], true, 8 << 20).release();
        flood.release();
    }
}
