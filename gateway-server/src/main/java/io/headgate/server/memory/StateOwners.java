package io.headgate.server.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the owner of each response, item, conversation and file that passed through. It keeps hashes and not ids,
 * in two generations: when the newer is full, what has not been used since the older was is forgotten. Thread-safe.
 */
public final class StateOwners {
    /** Of each generation. */
    static final int CAPACITY = 200_000;

    /** Less than request inspection keeps of a long string, so that both sides hash the same text. */
    private static final int HASHED_CHARS = 240;

    private final BiConsumer<Long, Owner> changes;
    private final @Nullable SharedOwners shared;
    private OwnerTable newer = new OwnerTable(0);
    private OwnerTable older = new OwnerTable(0);

    /** {@code changes} hears of each new or changed entry, and must not block. */
    public StateOwners(BiConsumer<Long, Owner> changes, @Nullable SharedOwners shared) {
        this.changes = changes;
        this.shared = shared;
    }

    public static long keyOf(String id) {
        byte[] start = id.substring(0, Math.min(id.length(), HASHED_CHARS)).getBytes(UTF_8);
        return ByteBuffer.wrap(Sha256.digest().digest(start)).getLong();
    }

    public synchronized @Nullable Owner find(long key) {
        Owner owner = newer.get(key);
        if (owner == null) {
            owner = older.get(key);
            if (owner != null) {
                keep(key, owner);
            }
        }
        return owner;
    }

    public void remember(long key, Owner owner) {
        if (keep(key, owner) && shared != null) {
            shared.publish(key, owner);
        }
    }

    private synchronized boolean keep(long key, Owner owner) {
        boolean changed = put(key, owner);
        if (changed) {
            changes.accept(key, owner);
        }
        return changed;
    }

    /** Tells nobody. Returns whether anything changed. */
    synchronized boolean put(long key, Owner owner) {
        if (newer.size() == CAPACITY) {
            older = newer;
            newer = new OwnerTable(CAPACITY);
        }
        return newer.put(key, owner);
    }

    /** Asks the other replicas about the keys that are not known here. Null when there is nothing to wait for. */
    public @Nullable CompletionStage<?> fetchUnknown(List<Long> keys) {
        if (shared == null) {
            return null;
        }
        List<Long> unknown = keys.stream().filter(key -> find(key) == null).toList();
        return unknown.isEmpty() ? null : shared.fetch(unknown).thenAccept(found -> found.forEach(this::keep));
    }

    /** The older generation first. Only a copy is made under the lock. */
    void forEach(BiConsumer<Long, Owner> action) {
        List<OwnerTable> generations;
        synchronized (this) {
            generations = List.of(older, new OwnerTable(newer));
        }
        generations.forEach(table -> table.forEach(action));
    }
}
