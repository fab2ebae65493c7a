package io.headgate.core.fleet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Publishes running totals, so that a reader who misses a report still counts everything once. Totals that have stood
 * still for a while are left out of reports, and start again from zero. The scheduler's lock owns it.
 */
public final class Odometer {
    /** The totals from the report numbered {@code since} on. */
    public record Reading(long since, List<Double> totals) {
        /** What was added after the report numbered {@code sequence}, which held {@code earlier}. */
        public double[] addedAfter(long sequence, @Nullable Reading earlier) {
            double[] added = new double[totals.size()];
            if (since > sequence) {
                Arrays.setAll(added, totals::get);
            } else if (earlier != null) {
                Arrays.setAll(added, term -> totals.get(term) - earlier.totals.get(term));
            }
            return added;
        }
    }

    private final long lingerNanos;
    private double[] base;
    private double[] last;
    private long movedNanos;
    private long since;

    /** {@code lingerNanos} must outlast {@link Membership#EXPIRY_NANOS}, so that every peer sees the last reading. */
    public Odometer(int terms, long lingerNanos, long now) {
        this.lingerNanos = lingerNanos;
        base = new double[terms];
        last = base;
        movedNanos = now - lingerNanos;
    }

    /** The reading for the report numbered {@code sequence}, or null. {@code busy} keeps it in the reports. */
    public @Nullable Reading read(double[] totals, boolean busy, long sequence, long now) {
        if (busy || Math.abs(totals[0] - last[0]) >= 0.5) {
            movedNanos = now;
        }
        last = totals.clone();
        if (now - movedNanos >= lingerNanos) {
            base = last;
            since = 0;
            return null;
        }
        since = since == 0 ? sequence : since;
        List<Double> sums = new ArrayList<>(totals.length);
        for (int term = 0; term < totals.length; term++) {
            sums.add(totals[term] - base[term]);
        }
        return new Reading(since, sums);
    }
}
