package io.headgate.server.memory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Owners by key, packed into numbers. An object for each entry would outlive its call, and copying those was most of
 * the garbage collector's work. Not thread-safe.
 */
final class OwnerTable {
    private static final long ABSENT = -1;
    private static final int TOKEN_BITS = 40;
    private static final long MOST_TOKENS = (1L << TOKEN_BITS) - 1;

    private record Holder(String account, String client) {}

    private final Long2LongHashMap entries;
    private final List<Holder> holders;
    private final Map<Holder, Integer> holderNumbers;

    OwnerTable(int expectedEntries) {
        entries = new Long2LongHashMap(expectedEntries, 0.8f, ABSENT);
        holders = new ArrayList<>();
        holderNumbers = new HashMap<>();
    }

    OwnerTable(OwnerTable original) {
        entries = new Long2LongHashMap(original.entries);
        holders = new ArrayList<>(original.holders);
        holderNumbers = new HashMap<>(original.holderNumbers);
    }

    int size() {
        return entries.size();
    }

    @Nullable
    Owner get(long key) {
        long packed = entries.get(key);
        return packed == ABSENT ? null : unpack(packed);
    }

    /** Returns whether anything changed. */
    boolean put(long key, Owner owner) {
        long number = holderNumbers.computeIfAbsent(new Holder(owner.account(), owner.client()), holder -> {
            holders.add(holder);
            return holders.size() - 1;
        });
        long packed = number << TOKEN_BITS | Math.min(owner.historyTokens(), MOST_TOKENS);
        return entries.put(key, packed) != packed;
    }

    void forEach(BiConsumer<Long, Owner> action) {
        entries.forEachLong((key, packed) -> action.accept(key, unpack(packed)));
    }

    private Owner unpack(long packed) {
        Holder holder = holders.get((int) (packed >>> TOKEN_BITS));
        return new Owner(holder.account(), holder.client(), packed & MOST_TOKENS);
    }
}
