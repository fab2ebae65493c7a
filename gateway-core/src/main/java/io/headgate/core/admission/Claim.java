package io.headgate.core.admission;

/**
 * The hold that waiting calls have on one resource, as of the dispatcher's last round. The scheduler's lock owns it.
 */
final class Claim {
    private long round = -1;
    private int rank;

    /** A waiting call wants to hear when this resource changes. */
    void watch(long currentRound) {
        if (round != currentRound) {
            round = currentRound;
            rank = Integer.MAX_VALUE;
        }
    }

    /** A waiting call of this rank is saving up here, so smaller calls may not take what refills. */
    void stake(long currentRound, int claimantRank) {
        watch(currentRound);
        rank = Math.min(rank, claimantRank);
    }

    boolean isWatched(long currentRound) {
        return round == currentRound;
    }

    boolean excludes(long currentRound, int callRank) {
        return round == currentRound && rank <= callRank;
    }
}
