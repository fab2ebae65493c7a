package io.headgate.core.config;

import java.time.Duration;
import java.util.List;

/**
 * A priority class.
 *
 * @param maxWait the longest that a call waits for capacity; time at the provider does not count
 * @param minShare the fraction of a budget, 0 to 1, that this class gets even when higher classes want all of it
 */
public record ClassConfig(String name, Duration maxWait, double minShare) {
    public static final ClassConfig INTERACTIVE = new ClassConfig("interactive", Duration.ofSeconds(10), 0);

    /** Node's fetch hangs up after five minutes without headers, so the wait stays under that. */
    public static final ClassConfig BATCH = new ClassConfig("batch", Duration.ofMinutes(4), 0);

    public static final List<ClassConfig> DEFAULTS = List.of(INTERACTIVE, BATCH);

    /** 0 for the highest of {@code classes}, and -1 for a name that is none of them. */
    public static int rankOf(String name, List<ClassConfig> classes) {
        for (int rank = 0; rank < classes.size(); rank++) {
            if (classes.get(rank).name().equals(name)) {
                return rank;
            }
        }
        return -1;
    }
}
