package io.headgate.server.request;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * Collects one request body within the size limit and the memory budget. Memory is taken as bytes arrive, so a stalled
 * upload holds little. One thread at a time owns it, and the last owner calls {@link #release}.
 */
public final class BodyBuffer {
    private static final int FIRST_BLOCK_BYTES = 4 << 10;
    private static final int BLOCK_BYTES = 16 << 10;
    private static final int SMALLEST_KEPT_BYTES = 16 << 10;

    private final ByteBufAllocator allocator;
    private final MemoryBudget budget;
    private final boolean highestClass;
    private final int maxBytes;
    private final long declaredBytes;
    private @Nullable CompositeByteBuf fullBlocks;
    private ByteBuf block = Unpooled.EMPTY_BUFFER;
    private int size;
    private long takenBytes;

    /** {@code declaredBytes} is the Content-Length, or -1. */
    public BodyBuffer(
            ByteBufAllocator allocator, MemoryBudget budget, boolean highestClass, int maxBytes, long declaredBytes) {
        this.allocator = allocator;
        this.budget = budget;
        this.highestClass = highestClass;
        this.maxBytes = maxBytes;
        this.declaredBytes = declaredBytes;
    }

    /** An empty buffer under the same limits. */
    BodyBuffer sibling() {
        return new BodyBuffer(allocator, budget, highestClass, maxBytes, -1);
    }

    /** Reads all of {@code bytes}. The caller still releases its own reference. */
    public void append(ByteBuf bytes) throws RefusedException {
        if (bytes.readableBytes() > maxBytes - size) {
            throw new RefusedException(Refusal.tooLarge(maxBytes));
        }
        if (isWorthKeeping(bytes)) {
            take(bytes.unwrap().capacity());
            size += bytes.readableBytes();
            startBlock(bytes.readRetainedSlice(bytes.readableBytes()));
        }
        while (bytes.isReadable()) {
            if (!block.isWritable()) {
                addBlock(bytes.readableBytes());
            }
            int count = Math.min(bytes.readableBytes(), block.writableBytes());
            block.writeBytes(bytes, count);
            size += count;
        }
    }

    /** A kept slice pins its whole read buffer, which is only a saving when it fills most of that buffer. */
    private boolean isWorthKeeping(ByteBuf bytes) {
        ByteBuf readBuffer = bytes.unwrap();
        return !block.isWritable()
                && readBuffer != null
                && bytes.readableBytes() >= Math.max(SMALLEST_KEPT_BYTES, readBuffer.capacity() / 3 * 2);
    }

    private void addBlock(int arrivedBytes) throws RefusedException {
        int wanted = arrivedBytes >= SMALLEST_KEPT_BYTES
                ? arrivedBytes
                : Math.max(arrivedBytes, Math.clamp(size, FIRST_BLOCK_BYTES, BLOCK_BYTES));
        int capacity = (int) (declaredBytes > size ? Math.min(declaredBytes - size, wanted) : wanted);
        take(capacity);
        startBlock(allocator.directBuffer(capacity, capacity));
    }

    private void startBlock(ByteBuf next) {
        if (block.isReadable()) {
            retireBlock();
        }
        block = next;
    }

    private void take(int bytes) throws RefusedException {
        if (!budget.take(bytes, takenBytes + bytes, highestClass)) {
            throw new RefusedException(Refusal.outOfMemory());
        }
        takenBytes += bytes;
    }

    private CompositeByteBuf retireBlock() {
        if (fullBlocks == null) {
            fullBlocks = allocator.compositeDirectBuffer(Integer.MAX_VALUE);
        }
        ByteBuf full = block;
        block = Unpooled.EMPTY_BUFFER;
        return fullBlocks.addComponent(true, full);
    }

    public int size() {
        return size;
    }

    /** The whole body, starting at index 0. This buffer still owns it. */
    public ByteBuf bytes() {
        if (fullBlocks == null) {
            return block;
        }
        return block.isReadable() ? retireBlock() : fullBlocks;
    }

    /** Safe to call again. */
    public void release() {
        if (takenBytes == 0) {
            return;
        }
        budget.giveBack(takenBytes);
        takenBytes = 0;
        block.release();
        block = Unpooled.EMPTY_BUFFER;
        if (fullBlocks != null) {
            fullBlocks.release();
            fullBlocks = null;
        }
    }
}
