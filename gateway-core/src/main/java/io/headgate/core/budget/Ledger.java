package io.headgate.core.budget;

import java.util.ArrayDeque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Everything sent to one pool, as a running total. Each open attempt remembers the total at its own send, so what was
 * sent since is one subtraction, however many calls that was. The scheduler's lock owns it.
 */
final class Ledger {

    /** How far back the totals are kept: a second, and time for a refusal to come back. */
    static final double MEMORY_SECONDS = 1.2;

    private static final long MARK_NANOS = Seconds.toNanos(0.02);
    private static final long MEMORY_NANOS = Seconds.toNanos(MEMORY_SECONDS);

    /** The total just before something was entered. */
    private static final class Mark {
        final long nanos;
        Tally total;

        Mark(long nanos, Tally total) {
            this.nanos = nanos;
            this.total = total;
        }
    }

    /** The total at intervals over the last second and a bit, oldest first. */
    private final ArrayDeque<Mark> marks = new ArrayDeque<>();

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

    /** The total a little over a second ago. */
    Tally totalASecondAgo(long now) {
        dropOldMarks(now);
        return marks.isEmpty() ? total : marks.getFirst().total;
    }

    /**
     * The latest time since which {@code budget} was charged more than {@code amount}, up to {@code nanos}, when the
     * total was {@code upTo}; over a second before that if there is none.
     */
    long lastSince(Tally upTo, long nanos, Budget budget, double amount) {
        for (Iterator<Mark> newestFirst = marks.descendingIterator(); newestFirst.hasNext(); ) {
            Mark mark = newestFirst.next();
            if (mark.nanos <= nanos && budget.charge(upTo.minus(mark.total)) > amount) {
                return mark.nanos;
            }
        }
        return nanos - MEMORY_NANOS;
    }

    private void dropOldMarks(long now) {
        while (!marks.isEmpty() && now - marks.getFirst().nanos > MEMORY_NANOS) {
            marks.removeFirst();
        }
    }

    /** When the last call was granted. */
    long sentNanos() {
        return sentNanos;
    }

    int open() {
        return open;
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
        for (Mark mark : marks) {
            mark.total = mark.nanos > debit.sentNanos ? mark.total.plus(refund) : mark.total;
        }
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
        if (marks.isEmpty() || now - marks.getLast().nanos >= MARK_NANOS) {
            dropOldMarks(now);
            marks.add(new Mark(now, total));
        }
    }
}
