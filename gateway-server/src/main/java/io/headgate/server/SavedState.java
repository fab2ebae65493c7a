package io.headgate.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.config.GatewayConfig;
import io.headgate.server.admission.LockedScheduler;
import io.headgate.server.memory.OwnerJournal;
import io.headgate.server.memory.SharedOwners;
import io.headgate.server.memory.StateOwners;
import io.headgate.server.state.StateFile;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What outlives the process: what the scheduler has learned, and who owns stored responses. The files are named after
 * the proxy's port, so that gateways can share a data folder. Thread-safe; one background thread does the writing.
 */
final class SavedState implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SavedState.class);
    private static final long SAVE_DELAY_MILLIS = 500;

    /** While calls flow and none waits or fails, old levels do no harm, and saving would only delay the calls. */
    private static final int SAVES_SKIPPED_IN_CALM = 9;

    private static final long CALM_WAIT_NANOS = MILLISECONDS.toNanos(50);
    private static final long CLOSE_WAIT_SECONDS = 3;

    private final ScheduledExecutorService writer =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("headgate-state", true));
    private final AtomicBoolean saveScheduled = new AtomicBoolean();
    private final AtomicLong failures = new AtomicLong();
    private final LockedScheduler admission;
    private final Path folder;
    private final StateFile learned;
    private final CompletableFuture<?> restored;
    private final OwnerJournal journal;
    private final AtomicBoolean urgent = new AtomicBoolean(true);
    private final AtomicBoolean flowing = new AtomicBoolean();

    /** The writer owns it. */
    private int skipped;

    SavedState(GatewayConfig config, LockedScheduler admission, @Nullable SharedOwners shared) {
        this.admission = admission;
        folder = Path.of(config.storage().dataDir());
        int port = config.proxy().listener().port();
        learned = new StateFile(folder.resolve("state-" + port + ".json"));
        restored = CompletableFuture.runAsync(this::restore, writer);
        journal = new OwnerJournal(folder.resolve("owners-" + port + ".jsonl"), writer, this::failed, shared);
    }

    private void restore() {
        learned.load()
                .ifPresent(saved -> admission.run(
                        (scheduler, now, out) -> scheduler.restore(saved.state(), saved.elapsedNanos(), now)));
    }

    /** Reading takes a quarter of a start, so the rest of the start goes on beside it. */
    void awaitRestored() {
        restored.join();
    }

    StateOwners owners() {
        return journal.owners();
    }

    long failures() {
        return failures.get();
    }

    void attemptEnded(AttemptRecord attempt) {
        if (attempt.failure() != null || attempt.startNanos() > CALM_WAIT_NANOS) {
            changed();
        } else if (!flowing.get()) {
            flowing.set(true);
            scheduleSave();
        }
    }

    /** The scheduler may know something that matters at once. An idle gateway writes nothing. */
    void changed() {
        urgent.set(true);
        scheduleSave();
    }

    private void scheduleSave() {
        if (!saveScheduled.get() && saveScheduled.compareAndSet(false, true) && !writer.isShutdown()) {
            writer.schedule(this::saveUnlessCalm, SAVE_DELAY_MILLIS, MILLISECONDS);
        }
    }

    private void saveUnlessCalm() {
        saveScheduled.set(false);
        boolean callsFlowed = flowing.getAndSet(false);
        if (!urgent.getAndSet(false) && callsFlowed && skipped++ < SAVES_SKIPPED_IN_CALM) {
            scheduleSave();
        } else {
            save();
        }
    }

    private void save() {
        skipped = 0;
        try {
            learned.save(admission.call((scheduler, now, out) -> scheduler.learned(now)));
        } catch (IOException e) {
            failed(e);
        }
    }

    private void failed(IOException cause) {
        // A full disk fails every time; the metric counts each, and the log says so ever more rarely.
        if (Long.bitCount(failures.incrementAndGet()) == 1) {
            LOG.warn("Cannot save state in {}, so a restart would start cold: {}", folder, cause.toString());
        }
    }

    /** Writes that are already scheduled still run. */
    @Override
    public void close() {
        writer.execute(this::save);
        writer.shutdown();
        try {
            writer.awaitTermination(CLOSE_WAIT_SECONDS, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
