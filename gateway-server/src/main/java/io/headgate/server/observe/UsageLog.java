package io.headgate.server.observe;

import static java.util.Objects.requireNonNullElse;

import io.headgate.admin.traffic.CallJson;
import io.headgate.core.config.StorageConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One JSON line for each call, written in batches by a background thread. When the output is blocked or broken, calls
 * go on; their records are counted as dropped, and a line says how many once the log can be written again.
 */
public final class UsageLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UsageLog.class);

    /** About a second of calls at full rate. */
    static final int CAPACITY_BYTES = 24 << 20;

    private static final Duration LINGER = Duration.ofMillis(100);

    /** Small enough to stay in the CPU's cache, and to rotate close to the size that was asked for. */
    private static final int RECORDS_PER_WRITE = 64;

    private final StorageConfig storage;
    private final String location;
    private final Batcher<byte[]> records = new Batcher<>("headgate-usage-log", CAPACITY_BYTES, LINGER, this::write);
    private final AtomicLong dropped = new AtomicLong();
    private volatile @Nullable UsageOutput output;

    // The background thread owns these.
    private long droppedAndNoted;
    private boolean failing;

    private UsageLog(StorageConfig storage, int proxyPort) {
        this.storage = storage;
        // The port keeps apart gateways that share a data folder.
        this.location = requireNonNullElse(
                storage.usageLog(),
                Path.of(storage.dataDir(), "usage-" + proxyPort + ".jsonl").toString());
    }

    /** The file appears with the first call. */
    public static UsageLog open(StorageConfig storage, int proxyPort) {
        UsageLog log = new UsageLog(storage, proxyPort);
        log.records.start();
        return log;
    }

    /** Never blocks. Safe from any thread. */
    public void record(byte[] line) {
        if (!records.offer(line, line.length)) {
            dropped.incrementAndGet();
        }
    }

    public long dropped() {
        return dropped.get();
    }

    public long blockedNanos() {
        return records.blockedNanos();
    }

    /** A path, or {@link StorageConfig#STDOUT}. */
    public String location() {
        return location;
    }

    @Override
    public void close() {
        long unwritten = records.close();
        UsageOutput open = output;
        if (unwritten > 0) {
            // The writer is stuck inside the output, so closing that would block too.
            LOG.warn("The usage log {} is blocked; up to {} records were not written", location, unwritten);
        } else if (open != null) {
            open.close();
        }
    }

    private void write(List<byte[]> batch) {
        int written = 0;
        try {
            UsageOutput open = openOutput();
            while (written < batch.size()) {
                int end = Math.min(written + RECORDS_PER_WRITE, batch.size());
                long droppedSoFar = dropped.get();
                open.write(join(batch.subList(written, end), droppedSoFar - droppedAndNoted));
                written = end;
                noteWritten(droppedSoFar);
            }
        } catch (IOException | RuntimeException e) {
            output = null;
            if (!failing) {
                failing = true;
                LOG.error("Cannot write the usage log {}: {}. Calls go on without a record.", location, e.getMessage());
            }
            dropped.addAndGet(batch.size() - written);
        }
    }

    private UsageOutput openOutput() throws IOException {
        UsageOutput open = output;
        if (open != null && open.hasMoved()) {
            open.close();
            open = null;
        }
        if (open == null) {
            open = new UsageOutput(location, storage);
            output = open;
        }
        return open;
    }

    private void noteWritten(long droppedSoFar) {
        if (droppedSoFar > droppedAndNoted) {
            LOG.warn("The usage log {} lacks {} records", location, droppedSoFar - droppedAndNoted);
        }
        droppedAndNoted = droppedSoFar;
        failing = false;
    }

    private static byte[] join(List<byte[]> lines, long missing) {
        byte[] note = missing > 0 ? CallJson.gapLine(System.currentTimeMillis(), missing) : new byte[0];
        ByteBuffer joined = ByteBuffer.allocate(
                note.length + lines.stream().mapToInt(line -> line.length).sum());
        joined.put(note);
        lines.forEach(joined::put);
        return joined.array();
    }
}
