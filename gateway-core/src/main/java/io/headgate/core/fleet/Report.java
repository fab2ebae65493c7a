package io.headgate.core.fleet;

import io.headgate.core.budget.Demand;
import io.headgate.core.budget.LearnedState;
import io.headgate.core.provider.Meter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that one replica tells the others. Its fields, by these names, are the stored format.
 *
 * @param id new for each process
 * @param sequence rises with each report
 * @param leaving whether this is its last
 * @param retryBalance the retries that its calls earned in the last minute, less those that they made
 */
public record Report(
        String id,
        long sequence,
        boolean leaving,
        int running,
        int queued,
        double retryBalance,
        Map<String, Channel> channels,
        Map<String, Pool> pools,
        Map<String, Client> clients) {

    /** Changes when a replica could misread another's report. Replicas of different formats do not meet. */
    public static final int FORMAT = 1;

    /** How a report names a provider and base URL, which the store is not told. */
    public static int hashOf(String origin) {
        return origin.hashCode();
    }

    /**
     * One channel, as this replica has it.
     *
     * @param origin a hash of its provider and base URL, so that a cap or parking stays with the server that caused it
     * @param key 16 bits of a hash of the channel's key, so that a refused key does not park its successor
     * @param parked why, or empty
     * @param learnedCap a limit on concurrency found from 429s
     */
    public record Channel(
            Register.Value<Boolean> drained,
            int origin,
            int key,
            Register.Value<String> parked,
            Register.Value<Integer> learnedCap,
            Slots slots,
            double callsPerSecond) {}

    /**
     * This replica's part of a channel's concurrency.
     *
     * @param lease how many calls it may run now, where the channel has a limit
     * @param claim how many it may come to run before its next report
     * @param wanted its running and waiting calls, by class
     * @param spare what it would like kept free for the first class
     * @param turn its place in line while it has calls waiting and none running, or 0
     */
    public record Slots(int running, int lease, int claim, List<Integer> wanted, int spare, long turn) {}

    /**
     * This replica's use of one pool, and what it knows of it.
     *
     * @param origins a hash of each provider and base URL that it has for the account
     * @param demand by class
     * @param pausedSeconds what is left of a pause that the provider asked of this replica
     * @param slowStart whether a slow start follows that pause
     * @param throttles how many 429s it has had that no header explained, over the same reports as {@code used}
     * @param levels of the budgets that no header corrects, by name
     * @param sampleAgeSeconds the age of what the level of each budget from headers rests on, by name
     */
    public record Pool(
            String account,
            List<Integer> origins,
            Odometer.Reading used,
            List<Draw> demand,
            double pausedSeconds,
            boolean slowStart,
            Throttles throttles,
            Map<String, Double> levels,
            Map<String, Double> sampleAgeSeconds,
            LearnedState.Pool learned) {}

    /** What one class has drawn from a pool in the last few seconds, and the tokens of its calls that wait. */
    public record Draw(Demand.Above served, double waitingTokens) {}

    /** The count, and what is known about the last. {@code crowded} is whether a cap on concurrency explains it. */
    public record Throttles(long count, @Nullable Meter meter, boolean crowded) {
        public static final Throttles NONE = new Throttles(0, null, false);

        public Throttles plusOne(@Nullable Meter lastMeter, boolean lastCrowded) {
            return new Throttles(count + 1, lastMeter, lastCrowded);
        }
    }

    /**
     * Each list holds requests, then tokens.
     *
     * @param unconfirmed the part of {@code used} that waits for the peers' word, and may yet be refused
     */
    public record Client(Odometer.Reading used, List<Double> levels, List<Double> unconfirmed, int open) {}
}
