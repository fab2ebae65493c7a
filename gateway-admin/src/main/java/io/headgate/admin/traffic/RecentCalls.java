package io.headgate.admin.traffic;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.core.call.CallRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The latest calls. Those that went wrong or waited long are also kept apart, so that a flood of good calls does not
 * wash away the one that somebody asks about. Its own monitor guards it.
 */
public final class RecentCalls {
    public static final int CAPACITY = 1000;
    private static final long LONG_WAIT_NANOS = SECONDS.toNanos(1);

    /** A call's line of the usage log. Its record would be thirty objects for each garbage collection to copy. */
    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
    public record Entry(String requestId, String client, byte[] line) {}

    private final Deque<Entry> latest = new ArrayDeque<>(CAPACITY);
    private final Deque<Entry> troubled = new ArrayDeque<>(CAPACITY);

    synchronized void add(CallRecord call, byte[] line) {
        Entry entry = new Entry(call.requestId(), Labels.orNone(call.client()), line);
        push(latest, entry);
        if (call.ending() != CallRecord.Ending.SERVED || call.waitNanos() >= LONG_WAIT_NANOS) {
            push(troubled, entry);
        }
    }

    /** Newest first. */
    public synchronized List<Entry> latest() {
        return new ArrayList<>(latest);
    }

    /** Newest first. */
    public synchronized List<Entry> troubled() {
        return new ArrayList<>(troubled);
    }

    public Optional<Entry> find(String requestId) {
        return Stream.concat(latest().stream(), troubled().stream())
                .filter(call -> call.requestId().equals(requestId))
                .findFirst();
    }

    private static void push(Deque<Entry> calls, Entry call) {
        if (calls.size() == CAPACITY) {
            calls.removeLast();
        }
        calls.addFirst(call);
    }
}
