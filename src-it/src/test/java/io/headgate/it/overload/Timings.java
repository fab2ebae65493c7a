package io.headgate.it.overload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** How long requests took, by what they were and how they ended. Thread-safe. */
final class Timings {
    static final String UNANSWERED = "unanswered";

    private final Executor threads = Executors.newCachedThreadPool();
    private final Map<String, List<Long>> nanosByLabel = new TreeMap<>();

    /** Each request has a thread, so that a slow answer never holds back the load. */
    void time(String what, Callable<String> request) {
        threads.execute(() -> {
            long start = System.nanoTime();
            String ending;
            try {
                ending = request.call();
            } catch (Exception e) {
                ending = UNANSWERED + " (" + e.getMessage() + ")";
            }
            add(what + ": " + ending.strip(), System.nanoTime() - start);
        });
    }

    private synchronized void add(String label, long nanos) {
        nanosByLabel.computeIfAbsent(label, key -> new ArrayList<>()).add(nanos);
    }

    synchronized boolean anyUnanswered() {
        return nanosByLabel.keySet().stream().anyMatch(label -> label.contains(UNANSWERED));
    }

    synchronized void print(String title) {
        System.out.printf("| %s | Count | p50, ms | p99 | Longest |%n|---|--:|--:|--:|--:|%n", title);
        nanosByLabel.forEach((label, nanos) -> {
            Collections.sort(nanos);
            int count = nanos.size();
            System.out.printf(
                    "| %s | %d | %.1f | %.1f | %.1f |%n",
                    label,
                    count,
                    nanos.get(count / 2) / 1e6,
                    nanos.get(count * 99 / 100) / 1e6,
                    nanos.get(count - 1) / 1e6);
        });
        System.out.println();
    }
}
