package io.headgate.sim.scenario;

import io.headgate.sim.engine.Report;
import java.time.Duration;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** A bound on one figure of a run. */
record Target(String name, ToDoubleFunction<Report> figure, Comparison comparison, double bound) {
    enum Comparison {
        AT_LEAST,
        AT_MOST,
        UNDER
    }

    static Target atLeast(double bound, String name, ToDoubleFunction<Report> figure) {
        return new Target(name, figure, Comparison.AT_LEAST, bound);
    }

    static Target atMost(double bound, String name, ToDoubleFunction<Report> figure) {
        return new Target(name, figure, Comparison.AT_MOST, bound);
    }

    static Target under(double bound, String name, ToDoubleFunction<Report> figure) {
        return new Target(name, figure, Comparison.UNDER, bound);
    }

    static Target throttled(double share) {
        return atMost(share, "429s", report -> report.allProviders().throttledShare());
    }

    static Target quotaUsed(double share) {
        return atLeast(share, "quota used", report -> report.allProviders().quotaUsed());
    }

    static Target onTime(double share) {
        return atLeast(
                share,
                "on time",
                report -> report.calls().ofClass("interactive").onTimeShare());
    }

    static Target served(double share) {
        return atLeast(share, "served", report -> report.calls().servedShare());
    }

    /** The same bound on a part of the run. */
    Target between(Duration from, Duration to) {
        return new Target(name, report -> figure.applyAsDouble(report.between(from, to)), comparison, bound);
    }

    boolean isMetBy(double value) {
        return switch (comparison) {
            case AT_LEAST -> value >= bound;
            case AT_MOST -> value <= bound;
            case UNDER -> value < bound;
        };
    }

    double worse(double one, double other) {
        return comparison == Comparison.AT_LEAST ? Math.min(one, other) : Math.max(one, other);
    }

    @Override
    public String toString() {
        return name + " " + comparison.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + bound;
    }
}
