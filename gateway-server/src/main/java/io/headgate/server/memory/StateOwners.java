package io.headgate.server.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the owner of each response, item, conversation and file that passed through. It keeps hashes and not ids,
 * and forgets the least recently used. Thread-safe.
 */
public final class StateOwners {
    static final int CAPACITY = 200_000;

    /** Less than request inspection keeps of a long string, so that both sides hash the same text. */
    private static final int HASHED_CHARS = 240;

    private final Map<Long, Owner> owners = new LinkedHashMap<>(1024, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Long, Owner> eldest) {
            return size() > CAPACITY;
        }
    };
    private final BiConsumer<Long, Owner> changes;
    private final @Nullable SharedOwners shared;

    /** {@code changes} hears of each new or changed entry, and must not block. */
    public StateOwners(Map<Long, Owner> saved, BiConsumer<Long, Owner> changes, @Nullable SharedOwners shared) {
        owners.putAll(saved);
        this.changes = changes;
        this.shared = shared;
    }

    public static long keyOf(String id) {
        byte[] start = id.substring(0, Math.min(id.length(), HASHED_CHARS)).getBytes(UTF_8);
        return ByteBuffer.wrap(Sha256.digest().digest(start)).getLong();
    }

    public synchronized @Nullable Owner find(long key) {
        return owners.get(key);
    }

    public void remember(long key, Owner owner) {
        if (keep(key, owner) && shared != null) {
            shared.publish(key, owner);
        }
    }

    private synchronized boolean keep(long key, Owner owner) {
        boolean changed = !owner.equals(owners.put(key, owner));
        if (changed) {
            changes.accept(key, owner);
        }
        return changed;
    }

    /** Asks the other replicas about the keys that are not known here. Null when there is nothing to wait for. */
    public @Nullable CompletionStage<?> fetchUnknown(List<Long> keys) {
        if (shared == null) {
            return null;
        }
        List<Long> unknown = keys.stream().filter(key -> find(key) == null).toList();
        return unknown.isEmpty() ? null : shared.fetch(unknown).thenAccept(found -> found.forEach(this::keep));
    }

    /** Least recently used first. */
    public synchronized List<Map.Entry<Long, Owner>> entries() {
        List<Map.Entry<Long, Owner>> entries = new ArrayList<>(owners.size());
        owners.forEach((key, owner) -> entries.add(Map.entry(key, owner)));
        return entries;
    }
}
