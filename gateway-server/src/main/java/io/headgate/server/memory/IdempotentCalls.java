package io.headgate.server.memory;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.handler.codec.http.HttpHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a repeat of a call with the same Idempotency-Key share the first one's answer. Only whole, successful answers
 * are kept; after any other ending the repeat makes its own call. Thread-safe: this object's lock guards every entry.
 */
public final class IdempotentCalls {
    static final long WINDOW_NANOS = SECONDS.toNanos(600);
    static final int MAX_ANSWER_BYTES = 4 << 20;
    static final long MAX_TOTAL_BYTES = 32 << 20;

    /** Roughly an entry's key and headers, so that the byte bound also bounds the number of entries. */
    private static final int ENTRY_BYTES = 2 << 10;

    public sealed interface Claim {}

    /** The same call was answered before. */
    public record Answer(int status, HttpHeaders headers, String channel, List<byte[]> parts) implements Claim {}

    /** The same call is running. The waiter runs, on any thread, when it has ended; then claim again. */
    public record Running(Runnable stopWaiting) implements Claim {}

    /** The key was used for a different request. */
    public record Conflict() implements Claim {}

    private record Key(String client, String idempotencyKey) {}

    private record Kept(String digest, Answer answer, long bytes, long expiresNanos) {}

    private final LongSupplier clock;
    private final Map<Key, Recording> running = new HashMap<>();
    private final LinkedHashMap<Key, Kept> oldestFirst = new LinkedHashMap<>();
    private long totalBytes;

    public IdempotentCalls(LongSupplier clock) {
        this.clock = clock;
    }

    /** Returns a {@link Recording} when the caller is the first, and must then finish it. */
    public synchronized Claim claim(String client, String idempotencyKey, String digest, Runnable waiter) {
        evict();
        Key key = new Key(client, idempotencyKey);
        Kept kept = oldestFirst.get(key);
        if (kept != null) {
            return kept.digest().equals(digest) ? kept.answer() : new Conflict();
        }
        Recording first = running.get(key);
        if (first == null) {
            Recording recording = new Recording(key, digest);
            running.put(key, recording);
            return recording;
        }
        if (!first.digest.equals(digest)) {
            return new Conflict();
        }
        first.waiters.add(waiter);
        return new Running(() -> first.forget(waiter));
    }

    private void evict() {
        long now = clock.getAsLong();
        for (Iterator<Kept> all = oldestFirst.values().iterator(); all.hasNext(); ) {
            Kept oldest = all.next();
            if (totalBytes <= MAX_TOTAL_BYTES && oldest.expiresNanos() - now > 0) {
                return;
            }
            totalBytes -= oldest.bytes();
            all.remove();
        }
    }

    /** The first call's answer, as it is sent. */
    public final class Recording implements Claim {
        private final Key key;
        private final String digest;
        private final Set<Runnable> waiters = new LinkedHashSet<>();
        private @Nullable Runnable whenDeserted;
        private @Nullable Answer answer;
        private long bytes;

        private Recording(Key key, String digest) {
            this.key = key;
            this.digest = digest;
        }

        public void begin(int status, HttpHeaders headers, String channel) {
            synchronized (IdempotentCalls.this) {
                answer = new Answer(status, headers, channel, new ArrayList<>());
                grow(ENTRY_BYTES);
            }
        }

        public void append(byte[] part) {
            synchronized (IdempotentCalls.this) {
                if (answer != null) {
                    answer.parts().add(part);
                    grow(part.length);
                }
            }
        }

        private void grow(int count) {
            bytes += count;
            totalBytes += count;
            evict();
            if (bytes > MAX_ANSWER_BYTES || totalBytes > MAX_TOTAL_BYTES) {
                drop();
            }
        }

        private void drop() {
            totalBytes -= bytes;
            bytes = 0;
            answer = null;
        }

        /**
         * Whether a repeat is waiting, so that the call is worth finishing even though its own client left. If so,
         * {@code deserted} runs once, on any thread, should every repeat leave too.
         */
        public boolean isAwaited(Runnable deserted) {
            synchronized (IdempotentCalls.this) {
                whenDeserted = waiters.isEmpty() ? null : deserted;
                return !waiters.isEmpty();
            }
        }

        private void forget(Runnable waiter) {
            Runnable deserted = null;
            synchronized (IdempotentCalls.this) {
                if (waiters.remove(waiter) && waiters.isEmpty()) {
                    deserted = whenDeserted;
                    whenDeserted = null;
                }
            }
            if (deserted != null) {
                deserted.run();
            }
        }

        public void finish(boolean served) {
            List<Runnable> toWake;
            synchronized (IdempotentCalls.this) {
                running.remove(key);
                whenDeserted = null;
                if (served && answer != null) {
                    oldestFirst.put(key, new Kept(digest, answer, bytes, clock.getAsLong() + WINDOW_NANOS));
                } else {
                    drop();
                }
                toWake = List.copyOf(waiters);
            }
            toWake.forEach(Runnable::run);
        }
    }
}
