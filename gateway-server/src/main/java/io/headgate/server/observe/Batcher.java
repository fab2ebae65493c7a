package io.headgate.server.observe;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Hands items from any thread to one background thread, in batches. Offering never blocks, and wakes the thread only
 * when it had nothing to do; the thread then lingers, until a batch is full, so that one write serves many items.
 */
final class Batcher<T> {
    /** How long a flush waits for an output that may be blocked for good. */
    private static final long FLUSH_PATIENCE_NANOS = SECONDS.toNanos(3);

    /** Under load the wait is cut short, so that items are written before a garbage collection has to copy them. */
    private static final int BATCHES_IN_CAPACITY = 64;

    private final int capacity;
    private final int fullBatch;
    private final long lingerNanos;
    private final Consumer<List<T>> writer;
    private final Thread thread;

    // This object's monitor guards the rest.
    private List<T> pending = new ArrayList<>();
    private int pendingSize;
    private long accepted;
    private long written;
    private boolean closed;
    private boolean writing;
    private long takenNanos;

    /** {@code writer} must not throw. */
    Batcher(String threadName, int capacity, Duration linger, Consumer<List<T>> writer) {
        this.capacity = capacity;
        this.fullBatch = capacity / BATCHES_IN_CAPACITY;
        this.lingerNanos = linger.toNanos();
        this.writer = writer;
        this.thread = new Thread(this::run, threadName);
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    /** False when the item was not taken, because the writer is closed or its size would exceed the capacity. */
    synchronized boolean offer(T item, int size) {
        if (closed || pendingSize + size > capacity) {
            return false;
        }
        pendingSize += size;
        pending.add(item);
        accepted++;
        if (pending.size() == 1) {
            notifyAll();
        } else if (pendingSize >= fullBatch && pendingSize - size < fullBatch) {
            LockSupport.unpark(thread);
        }
        return true;
    }

    /** How long the batch that is being written has taken so far; 0 when there is none. */
    synchronized long blockedNanos() {
        return writing ? System.nanoTime() - takenNanos : 0;
    }

    /** Waits until all that was offered has been written, or for a few seconds. Returns how many items have not. */
    synchronized long flush() {
        long target = accepted;
        long deadline = System.nanoTime() + FLUSH_PATIENCE_NANOS;
        LockSupport.unpark(thread);
        try {
            while (written < target && deadline - System.nanoTime() > 0) {
                NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Math.max(0, target - written);
    }

    /** Takes no more, and flushes. */
    synchronized long close() {
        closed = true;
        notifyAll();
        return flush();
    }

    private void run() {
        try {
            while (awaitItems()) {
                // Under steady traffic it never waits to be woken, which would cost some call its time.
                for (List<T> batch = lingerAndTake(); !batch.isEmpty(); batch = lingerAndTake()) {
                    writer.accept(batch);
                    markWritten(batch.size());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized boolean awaitItems() throws InterruptedException {
        while (pending.isEmpty() && !closed) {
            wait();
        }
        return !pending.isEmpty();
    }

    private List<T> lingerAndTake() {
        LockSupport.parkNanos(lingerNanos);
        return take();
    }

    private synchronized List<T> take() {
        List<T> batch = pending;
        pending = new ArrayList<>();
        pendingSize = 0;
        writing = !batch.isEmpty();
        takenNanos = System.nanoTime();
        return batch;
    }

    private synchronized void markWritten(int items) {
        written += items;
        writing = false;
        notifyAll();
    }
}
