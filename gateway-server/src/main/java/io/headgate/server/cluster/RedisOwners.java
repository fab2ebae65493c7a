package io.headgate.server.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.server.memory.Owner;
import io.headgate.server.memory.SharedOwners;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The owners of provider-held state, for all replicas. They are written in batches behind the calls, so a follow-up
 * that finds nothing asks once more. Thread-safe.
 */
final class RedisOwners implements SharedOwners {
    private static final List<String> HASHES = List.of("owners", "owners-old");
    private static final String HASH_CAPACITY = "250000";

    /** As long as OpenAI keeps a response. */
    private static final String EXPIRY_MILLIS =
            Long.toString(Duration.ofDays(30).toMillis());

    private static final long WRITE_DELAY_MILLIS = 10;
    private static final long SECOND_LOOK_MILLIS = 60;
    private static final long LOOK_UP_PATIENCE_MILLIS = 500;

    /** State that was made outside the gateway has no owner, and must not cost every call that names it a look-up. */
    private static final long MISS_MEMORY_NANOS = SECONDS.toNanos(10);

    private static final int REMEMBERED = 20_000;
    private static final int BATCH = 1000;

    private final Supplier<@Nullable RedisLink> links;
    private final Executor soon = CompletableFuture.delayedExecutor(WRITE_DELAY_MILLIS, MILLISECONDS, Runnable::run);
    private final Executor later = CompletableFuture.delayedExecutor(SECOND_LOOK_MILLIS, MILLISECONDS, Runnable::run);
    private final Map<Long, Owner> recent = bounded();
    private final Map<Long, Long> missedNanos = bounded();
    private Map<Long, Owner> unwritten = bounded();

    /** {@code links} gives null while Redis is out of reach. */
    RedisOwners(Supplier<@Nullable RedisLink> links) {
        this.links = links;
    }

    private static <V> Map<Long, V> bounded() {
        return new LinkedHashMap<>() {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Long, V> eldest) {
                return size() > REMEMBERED;
            }
        };
    }

    @Override
    public synchronized void publish(long key, Owner owner) {
        if (unwritten.isEmpty()) {
            soon.execute(this::write);
        }
        unwritten.put(key, owner);
        recent.put(key, owner);
    }

    /** For a Redis that may have missed them, or lost them. */
    synchronized void publishRecentAgain() {
        unwritten.putAll(recent);
        missedNanos.clear();
        soon.execute(this::write);
    }

    private synchronized List<Map.Entry<Long, Owner>> takeUnwritten() {
        Map<Long, Owner> taken = unwritten;
        unwritten = bounded();
        return List.copyOf(taken.entrySet());
    }

    private void write() {
        List<Map.Entry<Long, Owner>> owners = takeUnwritten();
        RedisLink link = links.get();
        for (int from = 0; link != null && from < owners.size(); from += BATCH) {
            List<String> arguments = new ArrayList<>(List.of(HASH_CAPACITY, EXPIRY_MILLIS));
            for (Map.Entry<Long, Owner> entry : owners.subList(from, Math.min(from + BATCH, owners.size()))) {
                Owner owner = entry.getValue();
                arguments.add(Long.toHexString(entry.getKey()));
                arguments.add(owner.historyTokens() + "\n" + owner.account() + "\n" + owner.client());
            }
            // The rounds notice a Redis that fails, and have these written again when it is back.
            link.run(Script.STORE_OWNERS, HASHES, arguments).exceptionally(failure -> List.of());
        }
    }

    @Override
    public CompletionStage<Map<Long, Owner>> fetch(List<Long> keys) {
        RedisLink link = links.get();
        List<Long> wanted = notMissedLately(keys);
        if (link == null || wanted.isEmpty()) {
            return CompletableFuture.completedFuture(Map.of());
        }
        return find(link, wanted)
                .thenCompose(found -> found.size() == wanted.size()
                        ? CompletableFuture.completedFuture(found)
                        : CompletableFuture.completedFuture(wanted).thenComposeAsync(again -> find(link, again), later))
                .thenApply(found -> noteMisses(wanted, found))
                .completeOnTimeout(Map.of(), LOOK_UP_PATIENCE_MILLIS, MILLISECONDS)
                .exceptionally(failure -> Map.of());
    }

    private synchronized List<Long> notMissedLately(List<Long> keys) {
        long now = System.nanoTime();
        return keys.stream()
                .distinct()
                .filter(key -> now - missedNanos.getOrDefault(key, now - MISS_MEMORY_NANOS) >= MISS_MEMORY_NANOS)
                .limit(BATCH)
                .toList();
    }

    private synchronized Map<Long, Owner> noteMisses(List<Long> keys, Map<Long, Owner> found) {
        keys.stream().filter(key -> !found.containsKey(key)).forEach(key -> missedNanos.put(key, System.nanoTime()));
        return found;
    }

    private static CompletableFuture<Map<Long, Owner>> find(RedisLink link, List<Long> keys) {
        return link.run(
                        Script.FIND_OWNERS,
                        HASHES,
                        keys.stream().map(Long::toHexString).toList())
                .thenApply(values -> {
                    Map<Long, Owner> found = new HashMap<>();
                    for (int i = 0; i < keys.size(); i++) {
                        String[] fields = ((String) values.get(i)).split("\n", 3);
                        if (fields.length == 3) {
                            found.put(keys.get(i), new Owner(fields[1], fields[2], Long.parseLong(fields[0])));
                        }
                    }
                    return found;
                });
    }
}
