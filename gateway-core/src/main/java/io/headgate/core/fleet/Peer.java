package io.headgate.core.fleet;

import org.jspecify.annotations.Nullable;

/**
 * Another replica, as of this round.
 *
 * @param isNews whether the report was not seen before
 * @param previous the report before that news; null when what the peer did between them is not to be counted
 */
public record Peer(Report report, boolean isNews, @Nullable Report previous, long ageNanos) {
    /** False once it has left: what it used and learned still counts, but it holds and wants nothing. */
    public boolean stays() {
        return !report.leaving();
    }
}
