package io.headgate.server.request;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the bodies in memory, whether they are arriving, queued or kept for a retry. The last eighth is only
 * for small bodies of the highest class, so that a flood of uploads cannot lock a person's chat out. Thread-safe.
 */
public final class MemoryBudget {
    private static final int SMALL_BODY_BYTES = 1 << 20;

    private final AtomicLong usedBytes = new AtomicLong();
    private volatile long limitBytes;

    public MemoryBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    public void setLimit(long bytes) {
        limitBytes = bytes;
    }

    public long limitBytes() {
        return limitBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    public long largestBodyBytes() {
        return ceiling(limitBytes, false);
    }

    /** Whether a whole body of this size would fit now. */
    public boolean hasRoomFor(long bodyBytes, boolean highestClass) {
        return usedBytes.get() + bodyBytes <= ceiling(bodyBytes, highestClass);
    }

    /** Takes {@code bytes} more for a body that then holds {@code bodyBytes}. */
    public boolean take(int bytes, long bodyBytes, boolean highestClass) {
        if (usedBytes.addAndGet(bytes) > ceiling(bodyBytes, highestClass)) {
            giveBack(bytes);
            return false;
        }
        return true;
    }

    public void giveBack(long bytes) {
        usedBytes.addAndGet(-bytes);
    }

    private long ceiling(long bodyBytes, boolean highestClass) {
        long limit = limitBytes;
        return highestClass && bodyBytes <= SMALL_BODY_BYTES ? limit : limit - limit / 8;
    }
}
