package io.headgate.admin.traffic;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Rows by client, model and channel. When it is full, a new key is folded into a coarser one, so that nothing goes
 * uncounted and the rows stay bounded. Safe from any thread.
 */
final class Ledger<T> {
    private final Map<UsageKey, T> rows = new ConcurrentHashMap<>();
    private final int detailedRows;
    private final UnaryOperator<UsageKey> fold;
    private final Supplier<T> newRow;

    Ledger(int detailedRows, UnaryOperator<UsageKey> fold, Supplier<T> newRow) {
        this.detailedRows = detailedRows;
        this.fold = fold;
        this.newRow = newRow;
    }

    T row(UsageKey key) {
        T row = rows.get(key);
        if (row != null) {
            return row;
        }
        UsageKey kept = rows.size() < detailedRows ? key : fold.apply(key);
        row = rows.get(kept);
        return row != null ? row : rows.computeIfAbsent(kept, _ -> newRow.get());
    }

    <V> Map<UsageKey, V> read(Function<T, V> view) {
        Map<UsageKey, V> views = new HashMap<>();
        rows.forEach((key, row) -> views.put(key, view.apply(row)));
        return views;
    }
}
