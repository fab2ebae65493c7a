package io.headgate.sim.scenario;

import io.headgate.core.config.ClientConfig;
import io.headgate.sim.engine.Report;
import io.headgate.sim.traffic.SimCall;
import java.util.List;
import java.util.function.Predicate;

/** Figures of a run's provider calls, for {@link Target}s. */
final class Attempts {
    private Attempts() {}

    static double perCall(Report report) {
        return (double) report.attempts().size() / report.calls().count();
    }

    /** The share of the prompt tokens that providers accepted which belongs to these calls. */
    static double tokenShare(Report report, Predicate<SimCall> whose) {
        return (double) acceptedTokens(report, whose) / acceptedTokens(report, call -> true);
    }

    /** The largest relative distance of a client's token share from the share that its weight gives it. */
    static double unfairness(Report report, List<ClientConfig> clients) {
        double weights = clients.stream().mapToDouble(ClientConfig::weight).sum();
        double worst = 0;
        for (ClientConfig client : clients) {
            double share = tokenShare(report, call -> call.client().equals(client.name()));
            worst = Math.max(worst, Math.abs(share / (client.weight() / weights) - 1));
        }
        return worst;
    }

    /** The most provider calls in any one second. */
    static int busiestSecond(Report report) {
        List<Report.Attempt> attempts = report.attempts();
        int most = 0;
        int first = 0;
        for (int last = 0; last < attempts.size(); last++) {
            while (attempts.get(last).atNanos() - attempts.get(first).atNanos() >= 1_000_000_000) {
                first++;
            }
            most = Math.max(most, last - first + 1);
        }
        return most;
    }

    private static long acceptedTokens(Report report, Predicate<SimCall> whose) {
        return report.attempts().stream()
                .filter(attempt -> attempt.accepted() && whose.test(attempt.call()))
                .mapToLong(attempt -> attempt.call().work().promptTokens())
                .sum();
    }
}
