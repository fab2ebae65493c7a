package io.headgate.core.status;

import java.util.List;
import java.util.Map;

/**
 * The replicas as this one last saw them.
 *
 * @param connected false while Redis cannot be reached and this replica runs on its fallback share
 */
public record FleetStatus(boolean connected, List<Replica> replicas) {

    /** {@code shares} is the fraction of each channel's capacity that the replica holds, by channel name. */
    public record Replica(String id, boolean self, int inFlight, int queued, Map<String, Double> shares) {}
}
