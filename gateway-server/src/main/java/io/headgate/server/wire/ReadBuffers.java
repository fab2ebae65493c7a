package io.headgate.server.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;

/** One socket's read buffers. They grow up to a size, and few reads come in a row, so that no socket holds up its loop. */
public final class ReadBuffers extends AdaptiveRecvByteBufAllocator {
    private static final int LARGE_BYTES = 32 << 10;

    /**
     * AMD's Zen 3 copies several times slower when source and target lie a few bytes apart within their pages. They
     * would whenever a body is sent on behind a head that is a little longer than the one it came with.
     */
    private static final int LARGE_READ_OFFSET = 2 << 10;

    public ReadBuffers(int maxBytes) {
        super(64, 2048, maxBytes);
        maxMessagesPerRead(4);
    }

    @Override
    public RecvByteBufAllocator.ExtendedHandle newHandle() {
        return new Offsetting((ExtendedHandle) super.newHandle());
    }

    private static final class Offsetting extends DelegatingHandle implements ExtendedHandle {
        private final ExtendedHandle sizes;

        Offsetting(ExtendedHandle sizes) {
            super(sizes);
            this.sizes = sizes;
        }

        @Override
        public ByteBuf allocate(ByteBufAllocator allocator) {
            ByteBuf buffer = sizes.allocate(allocator);
            return buffer.capacity() < LARGE_BYTES ? buffer : buffer.setIndex(LARGE_READ_OFFSET, LARGE_READ_OFFSET);
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier mayHaveMore) {
            return sizes.continueReading(mayHaveMore);
        }
    }
}
