package io.headgate.core.budget;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything sent to one pool, as a running total. Each open attempt remembers the total at its own send, so what was
 * sent since is one subtraction, however many calls that was. The scheduler's lock owns it.
 */
final class Ledger {

    /** How far back the totals are kept at least: a second, and time for a refusal to come back. */
    static final double MEMORY_SECONDS = 1.2;

    private static final long MARK_NANOS = Seconds.toNanos(0.02);
    private static final long MEMORY_NANOS = Seconds.toNanos(MEMORY_SECONDS);

    /** The total just before something was entered, at intervals. */
    private final NavigableMap<Long, Tally> marks = new TreeMap<>();

    private long markedNanos = -MARK_NANOS;
    private long memoryNanos = MEMORY_NANOS;
    private Tally total = Tally.ZERO;
    private Crowd crowd = new Crowd(0);
    private @Nullable Debit newest;
    private long sentNanos;
    private int open;
    private double outputToCome;
    private double cautiousOutputToCome;

    Tally total() {
        return total;
    }

    void remember(double seconds) {
        memoryNanos = Math.max(memoryNanos, Seconds.toNanos(seconds));
    }

    /** The total at that time, or as far back as is remembered. */
    Tally totalAt(long nanos) {
        Map.Entry<Long, Tally> next = marks.ceilingEntry(nanos);
        return next == null ? total : next.getValue();
    }

    /** The total a little over a second ago. */
    Tally totalASecondAgo(long now) {
        return totalAt(now - MEMORY_NANOS);
    }

    /** When the charges since {@code nanos} reached {@code amount}, or when the last was made if they have not. */
    long whenCharged(long nanos, double[] weights, double amount, long now) {
        double reached = totalAt(nanos).weigh(weights) + amount;
        long before = now;
        for (Map.Entry<Long, Tally> mark : marks.tailMap(nanos, true).entrySet()) {
            if (mark.getValue().weigh(weights) >= reached) {
                break;
            }
            before = mark.getKey();
        }
        return before;
    }

    /**
     * The latest time since which {@code budget} was charged more than {@code amount}, up to {@code nanos}, when the
     * total was {@code upTo}; over a second before that if there is none.
     */
    long lastSince(Tally upTo, long nanos, Budget budget, double amount) {
        for (Map.Entry<Long, Tally> mark : marks.subMap(nanos - MEMORY_NANOS, true, nanos, true)
                .descendingMap()
                .entrySet()) {
            if (budget.charge(upTo.minus(mark.getValue())) > amount) {
                return mark.getKey();
            }
        }
        return nanos - MEMORY_NANOS;
    }

    /** When the last call was granted. */
    long sentNanos() {
        return sentNanos;
    }

    int open() {
        return open;
    }

    Stream<Estimate> openEstimates() {
        return Stream.iterate(newest, Objects::nonNull, debit -> debit.older).map(debit -> debit.estimate);
    }

    /** The tokens that running calls are expected to generate. */
    double outputToCome(boolean cautious) {
        return cautious ? cautiousOutputToCome : outputToCome;
    }

    /** The calls that were sent last. */
    Crowd crowd() {
        return crowd;
    }

    Debit send(Estimate estimate, boolean streamed, long now) {
        crowd = crowd.join(estimate, now);
        sentNanos = now;

        mark(now);
        total = total.plus(estimate.atSend());
        outputToCome += estimate.output();
        cautiousOutputToCome += estimate.cautiousOutput();
        open++;
        Debit debit = new Debit(estimate, streamed, crowd, total, now);
        debit.older = newest;
        if (newest != null) {
            newest.newer = debit;
        }
        newest = debit;
        return debit;
    }

    /** Strikes out a call that the provider did not charge, also from the totals that later calls remember. */
    void retract(Debit debit, Tally refund) {
        debit.retracted = true;
        total = total.plus(refund);
        for (Debit later = debit; later != null; later = later.newer) {
            later.totalAtSend = later.totalAtSend.plus(refund);
        }
        marks.tailMap(debit.sentNanos, false).replaceAll((nanos, marked) -> marked.plus(refund));
    }

    void close(Debit debit, Tally settlement) {
        total = total.plus(settlement);
        outputToCome = --open == 0 ? 0 : outputToCome - debit.estimate.output();
        cautiousOutputToCome = open == 0 ? 0 : cautiousOutputToCome - debit.estimate.cautiousOutput();
        if (debit.older != null) {
            debit.older.newer = debit.newer;
        }
        if (debit.newer != null) {
            debit.newer.older = debit.older;
        } else {
            newest = debit.older;
        }
        debit.older = null;
        debit.newer = null;
    }

    /** Enters what other replicas sent. */
    void absorb(Tally tally, long now) {
        mark(now);
        total = total.plus(tally);
    }

    private void mark(long now) {
        if (now - markedNanos >= MARK_NANOS) {
            markedNanos = now;
            marks.put(now, total);
            while (now - marks.firstKey() > memoryNanos) {
                marks.pollFirstEntry();
            }
        }
    }
}
