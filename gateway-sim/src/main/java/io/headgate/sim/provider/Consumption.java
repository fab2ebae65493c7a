package io.headgate.sim.provider;

/**
 * How much of one limit was used.
 *
 * @param offered the limit times the time that has passed, less what other users took. The starting level is not part
 *     of it, so a caller that drains a full bucket uses more than was offered.
 */
public record Consumption(double used, double offered) {
    public static final Consumption NONE = new Consumption(0, 0);

    public Consumption plus(Consumption other) {
        return new Consumption(used + other.used, offered + other.offered);
    }

    public Consumption minus(Consumption earlier) {
        return new Consumption(used - earlier.used, offered - earlier.offered);
    }

    public double share() {
        return offered > 0 ? used / offered : 0;
    }
}
