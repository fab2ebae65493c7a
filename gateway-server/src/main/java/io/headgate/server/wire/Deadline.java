package io.headgate.server.wire;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Ticker;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A timeout that is cheap to move. Calls push their deadline back far more often than they reach it, so the scheduled
 * task stays where it is and re-arms itself when it fires early. Owned by one event loop.
 */
public final class Deadline {
    private final EventExecutor loop;
    private final Ticker clock;
    private final Runnable expired;
    private boolean set;
    private long dueNanos;
    private long scheduledNanos;
    private @Nullable Future<?> task;

    public Deadline(EventExecutor loop, Runnable expired) {
        this.loop = loop;
        this.expired = expired;
        clock = loop.ticker();
    }

    public void expireIn(long nanos) {
        set = true;
        dueNanos = clock.nanoTime() + nanos;
        if (task == null || dueNanos - scheduledNanos < 0) {
            schedule(nanos);
        }
    }

    /** On the loop's ticker. */
    public long dueNanos() {
        return dueNanos;
    }

    public void clear() {
        set = false;
    }

    /** Also frees the scheduled task, which would keep the owner in memory. */
    public void close() {
        set = false;
        cancelTask();
    }

    private void schedule(long nanos) {
        cancelTask();
        scheduledNanos = dueNanos;
        task = loop.schedule(this::fire, nanos, NANOSECONDS);
    }

    private void cancelTask() {
        if (task != null) {
            task.cancel(false);
            task = null;
        }
    }

    private void fire() {
        task = null;
        if (!set) {
            return;
        }
        long left = dueNanos - clock.nanoTime();
        if (left > 0) {
            schedule(left);
        } else {
            set = false;
            expired.run();
        }
    }
}
