package io.headgate.core.admission;

import java.util.Collection;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** The order in which lanes get their turn in one round of the dispatcher: by class, then fair share, then age. */
final class Turns {
    /**
     * @param rank the lane's rank, or {@link #OWED} while its class is behind its minimum share
     */
    record Turn(Lane lane, Admission call, int rank, double lag) {}

    private static final int OWED = -1;

    private final PriorityQueue<Turn> turns = new PriorityQueue<>(Comparator.comparingInt(Turn::rank)
            .thenComparingDouble(Turn::lag)
            .thenComparingLong(turn -> turn.call().sequence));

    void begin(Collection<Lane> lanes) {
        turns.clear();
        for (Lane lane : lanes) {
            lane.passedOver = 0;
            lane.fairShare.clearFront(lane.rank);
        }
        for (Lane lane : lanes) {
            lane.fairShare.offerFront(lane.rank, lane.firstFlow().start);
        }
        lanes.forEach(this::offer);
    }

    /** Gives the lane's next call, if it has one, a turn. */
    void offer(Lane lane) {
        Admission call = lane.peek(lane.passedOver);
        if (call != null) {
            int rank = lane.fairShare.isOwed(lane.rank) ? OWED : lane.rank;
            turns.add(new Turn(lane, call, rank, lane.fairShare.lag(lane.rank, lane.firstFlow().start)));
        }
    }

    @Nullable
    Turn next() {
        return turns.poll();
    }
}
