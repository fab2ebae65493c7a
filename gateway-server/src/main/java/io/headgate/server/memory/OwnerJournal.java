package io.headgate.server.memory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headgate.server.state.AtomicFile;
import io.headgate.server.wire.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.JacksonIOException;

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
        owners = new StateOwners(this::changed, shared);
        read();
    }

    public StateOwners owners() {
        return owners;
    }

    private void read() {
        if (!Files.exists(file)) {
            return;
        }
        int entries = 0;
        try (JsonParser json = Json.parser(Files.newInputStream(file))) {
            if (json.nextToken() != JsonToken.START_OBJECT
                    || !"version".equals(json.nextName())
                    || json.nextIntValue(0) != 1
                    || json.nextToken() != JsonToken.END_OBJECT) {
                throw new IOException("it is not of format version 1");
            }
            while (json.nextToken() != null) {
                long key = json.nextLongValue(0);
                String account = json.nextStringValue();
                String client = json.nextStringValue();
                long historyTokens = json.nextLongValue(-1);
                if (account == null || client == null || historyTokens < 0 || json.nextToken() != JsonToken.END_ARRAY) {
                    throw new IOException("an entry is malformed");
                }
                owners.put(key, new Owner(account, client, historyTokens));
                entries++;
            }
        } catch (IOException | JacksonException e) {
            LOG.warn("Read only {} stored-response owners from {}: {}", entries, file, e.getMessage());
        }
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
            if (lines < 0 || changes.size() == StateOwners.CAPACITY || lines > 4 * StateOwners.CAPACITY) {
                writeAnew();
            } else {
                append(file, line -> changes.forEach(change -> line.accept(change.getKey(), change.getValue())));
            }
        } catch (IOException e) {
            lines = -1;
            failures.accept(e);
        }
    }

    private void writeAnew() throws IOException {
        AtomicFile.replace(file, draft -> {
            Files.writeString(draft, HEADER + "\n");
            lines = 0;
            append(draft, owners::forEach);
        });
    }

    private void append(Path to, Consumer<BiConsumer<Long, Owner>> entries) throws IOException {
        try (JsonGenerator json = Json.generator(Files.newOutputStream(to, StandardOpenOption.APPEND))) {
            entries.accept((key, owner) -> writeLine(json, key, owner));
        } catch (JacksonIOException e) {
            throw e.getCause();
        }
    }

    private void writeLine(JsonGenerator json, long key, Owner owner) {
        json.writeStartArray()
                .writeNumber(key)
                .writeString(owner.account())
                .writeString(owner.client())
                .writeNumber(owner.historyTokens())
                .writeEndArray()
                .writeRaw('\n');
        lines++;
    }
}
