package io.headgate.server.admission;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headgate.core.admission.Call;
import io.headgate.core.admission.Decision;
import io.headgate.core.admission.Scheduler;
import io.headgate.core.admission.Ticket;
import io.headgate.core.call.Outcome;
import io.headgate.core.config.Policy;
import io.headgate.core.provider.Reading;
import io.headgate.core.status.SchedulerStatus;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The one lock around the {@link Scheduler}. The clock is read inside it, so time never runs backwards for the
 * scheduler, and decisions are delivered after it is released. Thread-safe.
 */
public final class LockedScheduler {
    /** Something to do with the scheduler, under its lock. It must be quick and must not block. */
    public interface Step<T> {
        T run(Scheduler scheduler, long nowNanos, List<Decision> out);
    }

    /** A {@link Step} with no result. */
    public interface Action {
        void run(Scheduler scheduler, long nowNanos, List<Decision> out);
    }

    /** The lock is held for a microsecond or two, which is less than it costs to park a thread. */
    private static final int SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 200 : 0;

    private final ReentrantLock lock = new ReentrantLock();
    private final long originNanos = System.nanoTime();
    private final Scheduler scheduler;
    private final EventExecutor timers;
    private @Nullable Future<?> timer;
    private long timerDueNanos = Long.MAX_VALUE;
    private volatile long lockWaitNanos;

    public LockedScheduler(Policy policy, EventExecutor timers) {
        this.timers = timers;
        scheduler = new Scheduler(policy, new SplittableRandom(), 0);
    }

    public void submit(Call call) {
        run((scheduler, now, out) -> scheduler.submit(call, now, out));
    }

    public void cancel(Call call) {
        run((scheduler, now, out) -> scheduler.cancel(call, now, out));
    }

    public void sent(Ticket ticket) {
        run((scheduler, now, out) -> scheduler.sent(ticket, now));
    }

    public void headers(Ticket ticket, int status, List<Reading> readings) {
        run((scheduler, now, out) -> scheduler.headers(ticket, status, readings, now, out));
    }

    public void finish(Ticket ticket, Outcome outcome) {
        run((scheduler, now, out) -> scheduler.finish(ticket, outcome, now, out));
    }

    public SchedulerStatus status() {
        return call((scheduler, now, out) -> scheduler.status(now));
    }

    public long lockWaitNanos() {
        return lockWaitNanos;
    }

    public void run(Action action) {
        call((scheduler, now, out) -> {
            action.run(scheduler, now, out);
            return scheduler;
        });
    }

    public <T> T call(Step<T> step) {
        List<Decision> decisions = new ArrayList<>(1);
        acquire();
        long now = System.nanoTime() - originNanos;
        try {
            return step.run(scheduler, now, decisions);
        } finally {
            release(now, decisions);
        }
    }

    private void release(long now, List<Decision> decisions) {
        try {
            armTimer(now);
        } finally {
            lock.unlock();
            for (Decision decision : decisions) {
                decision.call().listener().accept(decision);
            }
        }
    }

    private void acquire() {
        if (lock.tryLock()) {
            return;
        }
        long start = System.nanoTime();
        for (int spin = 0; spin < SPINS && lock.isLocked(); spin++) {
            Thread.onSpinWait();
        }
        lock.lock();
        long total = lockWaitNanos + System.nanoTime() - start;
        lockWaitNanos = total;
    }

    /** A timer that is due sooner than needed is left alone; its tick does no harm and arms the next. */
    private void armTimer(long now) {
        long due = scheduler.nextWakeNanos();
        if (due < timerDueNanos && !timers.isShuttingDown()) {
            if (timer != null) {
                timer.cancel(false);
            }
            timerDueNanos = due;
            timer = timers.schedule(this::tick, Math.max(0, due - now), NANOSECONDS);
        }
    }

    private void tick() {
        run((scheduler, now, out) -> {
            timerDueNanos = Long.MAX_VALUE;
            scheduler.tick(now, out);
        });
    }
}
