package io.headgate.core.fleet;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;

/** Divides a channel's slots by demand: class by class, evenly within a class, and what nobody wants evenly again. */
final class SlotDivision {
    /** The most that is kept free for the first class while a lower one waits. */
    private static final double MAX_SPARE_SHARE = 0.25;

    private final List<Report.Slots> replicas;
    private final int[] given;
    private int left;

    private SlotDivision(int limit, List<Report.Slots> replicas) {
        this.replicas = replicas;
        given = new int[replicas.size()];
        left = limit;
    }

    /** Each replica's slots. A slot that cannot be split goes to the one that is first in {@code replicas}. */
    static int[] of(int limit, List<Report.Slots> replicas) {
        SlotDivision division = new SlotDivision(limit, replicas);
        int classes =
                replicas.stream().mapToInt(slots -> slots.wanted().size()).max().orElse(0);
        division.give(limit, slots -> wanted(slots, 0));
        division.give(Math.min(division.left - 1, (int) Math.ceil(limit * MAX_SPARE_SHARE)), Report.Slots::spare);
        for (int lower = 1; lower < classes; lower++) {
            int rank = lower;
            division.give(limit, slots -> wanted(slots, rank));
        }
        division.give(limit, slots -> limit);
        return division.given;
    }

    private static int wanted(Report.Slots slots, int rank) {
        return rank < slots.wanted().size() ? slots.wanted().get(rank) : 0;
    }

    private void give(int most, ToIntFunction<Report.Slots> want) {
        int[] unmet = replicas.stream().mapToInt(want).toArray();
        int toGive = Math.min(most, left);
        for (long wanting = wanting(unmet); toGive > 0 && wanting > 0; wanting = wanting(unmet)) {
            int each = (int) Math.max(1, toGive / wanting);
            for (int i = 0; i < unmet.length; i++) {
                int part = Math.min(Math.min(each, unmet[i]), toGive);
                given[i] += part;
                unmet[i] -= part;
                toGive -= part;
                left -= part;
            }
        }
    }

    private static long wanting(int[] unmet) {
        return Arrays.stream(unmet).filter(slots -> slots > 0).count();
    }
}
