package io.headgate.server.proxy;

import io.headgate.server.request.MemoryBudget;

/** One attempt's part of the memory that replies may take while they are held, inflated or in the middle of an event. */
final class ReplyAllowance {
    /** Ordinary replies and events stay below this, and never touch the shared counter. */
    private static final int FREE_BYTES = 8 << 10;

    private final MemoryBudget budget;
    private int heldBytes;
    private int windowBytes;
    private int takenBytes;

    ReplyAllowance(MemoryBudget budget) {
        this.budget = budget;
    }

    /** Says how much is held now. Returns false when that is more than the budget has left. */
    boolean hold(int bytes) {
        return resize(bytes, windowBytes);
    }

    /** The same for a decompressor's window. */
    boolean holdWindow(int bytes) {
        return resize(heldBytes, bytes);
    }

    void release() {
        resize(0, 0);
    }

    private boolean resize(int held, int window) {
        int bytes = held + window;
        int more = Math.max(0, bytes - FREE_BYTES) - takenBytes;
        if (more > 0 && !budget.take(more, bytes, true)) {
            return false;
        }
        if (more < 0) {
            budget.giveBack(-more);
        }
        takenBytes += more;
        heldBytes = held;
        windowBytes = window;
        return true;
    }
}
