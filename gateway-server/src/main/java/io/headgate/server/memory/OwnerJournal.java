package io.headgate.server.memory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headgate.server.wire.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps {@link StateOwners} across restarts. The file is JSON Lines: {@code {"version":1}}, then one {@code [key,
 * account, client, historyTokens]} for each change. It is appended to, and written anew when it has grown to twice
 * what can be remembered. Thread-safe; all writing happens on {@code writer}.
 */
public final class OwnerJournal {
    private static final Logger LOG = LoggerFactory.getLogger(OwnerJournal.class);
    private static final String HEADER = "{\"version\":1}";
    private static final long WRITE_DELAY_MILLIS = 50;

    private final Path file;
    private final ScheduledExecutorService writer;
    private final Consumer<IOException> failures;
    private final StateOwners owners;
    private List<Map.Entry<Long, Owner>> pending = new ArrayList<>();
    private boolean writeScheduled;

    /** Lines in the file, or -1 when it must be written anew. */
    private int lines = -1;

    /** Reads the file. What is damaged in it costs a warning and those entries. */
    public OwnerJournal(
            Path file, ScheduledExecutorService writer, Consumer<IOException> failures, @Nullable SharedOwners shared) {
        this.file = file;
        this.writer = writer;
        this.failures = failures;
        owners = new StateOwners(read(file), this::changed, shared);
    }

    public StateOwners owners() {
        return owners;
    }

    private static Map<Long, Owner> read(Path file) {
        Map<Long, Owner> saved = new LinkedHashMap<>();
        if (!Files.exists(file)) {
            return saved;
        }
        try (JsonParser json = Json.FACTORY.createParser(file.toFile())) {
            if (json.nextToken() != JsonToken.START_OBJECT
                    || !"version".equals(json.nextFieldName())
                    || json.nextIntValue(0) != 1
                    || json.nextToken() != JsonToken.END_OBJECT) {
                throw new IOException("it is not of format version 1");
            }
            while (json.nextToken() != null) {
                long key = json.nextLongValue(0);
                String account = json.nextTextValue();
                String client = json.nextTextValue();
                long historyTokens = json.nextLongValue(-1);
                if (account == null || client == null || historyTokens < 0 || json.nextToken() != JsonToken.END_ARRAY) {
                    throw new IOException("an entry is malformed");
                }
                saved.remove(key);
                saved.put(key, new Owner(account.intern(), client.intern(), historyTokens));
            }
        } catch (IOException e) {
            LOG.warn("Read only {} stored-response owners from {}: {}", saved.size(), file, e.getMessage());
        }
        return saved;
    }

    private synchronized void changed(long key, Owner owner) {
        if (pending.size() < StateOwners.CAPACITY) {
            pending.add(Map.entry(key, owner));
        }
        if (!writeScheduled && !writer.isShutdown()) {
            writeScheduled = true;
            writer.schedule(this::write, WRITE_DELAY_MILLIS, MILLISECONDS);
        }
    }

    private synchronized List<Map.Entry<Long, Owner>> takePending() {
        List<Map.Entry<Long, Owner>> taken = pending;
        pending = new ArrayList<>();
        writeScheduled = false;
        return taken;
    }

    private void write() {
        List<Map.Entry<Long, Owner>> changes = takePending();
        try {
            if (lines < 0 || changes.size() == StateOwners.CAPACITY || lines > 2 * StateOwners.CAPACITY) {
                writeAnew();
            } else {
                writeEntries(Files.newOutputStream(file, StandardOpenOption.APPEND), changes);
                lines += changes.size();
            }
        } catch (IOException e) {
            lines = -1;
            failures.accept(e);
        }
    }

    private void writeAnew() throws IOException {
        List<Map.Entry<Long, Owner>> all = owners.entries();
        Path draft = file.resolveSibling(file.getFileName() + ".tmp");
        Files.createDirectories(file.getParent());
        Files.writeString(draft, HEADER + "\n");
        writeEntries(Files.newOutputStream(draft, StandardOpenOption.APPEND), all);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        lines = all.size();
    }

    private static void writeEntries(OutputStream out, List<Map.Entry<Long, Owner>> entries) throws IOException {
        try (out;
                JsonGenerator json = Json.FACTORY.createGenerator(out).setRootValueSeparator(null)) {
            for (Map.Entry<Long, Owner> entry : entries) {
                json.writeStartArray();
                json.writeNumber(entry.getKey());
                json.writeString(entry.getValue().account());
                json.writeString(entry.getValue().client());
                json.writeNumber(entry.getValue().historyTokens());
                json.writeEndArray();
                json.writeRaw('\n');
            }
        }
    }
}
