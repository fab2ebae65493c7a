package io.headgate.core.fleet;

import java.util.List;

/** One replica's part of what a class may draw from a pool. The parts of all replicas add up to one. */
public final class RateShare {
    /** Divided evenly whatever the demand, so that a quiet replica's first calls need not wait for a round. */
    private static final double STANDING_SHARE = 0.15;

    /** A class may get this much more than it has been getting. */
    private static final double GROWTH = 1.25;

    private RateShare() {}

    /** In proportion to demand, except that no backlog counts for more than another. {@code all} holds {@code own}. */
    public static double of(Report.Draw own, List<Report.Draw> all) {
        double[] wants = all.stream().mapToDouble(RateShare::want).sorted().toArray();
        double supply = 1
                + GROWTH
                        * all.stream()
                                .mapToDouble(draw -> draw.served().tokensPerSecond())
                                .sum();
        double given = 0;
        double largest = 0;
        for (int i = 0; i < wants.length; i++) {
            largest = Math.min(wants[i], (supply - given) / (wants.length - i));
            given += largest;
        }
        double even = 1.0 / all.size();
        double byDemand = given > 0 ? Math.min(want(own), largest) / given : even;
        return STANDING_SHARE * even + (1 - STANDING_SHARE) * byDemand;
    }

    /** Tokens a second. */
    private static double want(Report.Draw draw) {
        return draw.served().tokensPerSecond() + draw.waitingTokens();
    }
}
