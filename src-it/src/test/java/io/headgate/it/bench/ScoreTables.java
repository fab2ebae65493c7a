package io.headgate.it.bench;

import static io.headgate.sim.text.Figures.count;
import static io.headgate.sim.text.Figures.percent;
import static io.headgate.sim.text.Figures.seconds;

import io.headgate.sim.traffic.Results;
import java.util.List;
import java.util.stream.Collectors;

/** The benchmark's figures in Markdown. */
final class ScoreTables {
    private static final String COLUMNS = " | Provider calls | Answered 429 | Quota used | Interactive on time"
            + " | Interactive p99 added | Interactive served | Batch served | Mean batch prompt served |\n"
            + "|---|--:|--:|--:|--:|--:|--:|--:|--:|\n";

    private ScoreTables() {}

    static String markdown(List<Flood.Score> peers, List<Flood.Score> limiters, List<String> leftOut) {
        return table("Gateway", peers)
                + table("Headgate, told no limits, in front of", limiters)
                + leftOut.stream().map(line -> line + "\n").collect(Collectors.joining());
    }

    private static String table(String subject, List<Flood.Score> scores) {
        return scores.isEmpty()
                ? ""
                : scores.stream().map(ScoreTables::row).collect(Collectors.joining("", "| " + subject + COLUMNS, "\n"));
    }

    private static String row(Flood.Score score) {
        Results batch = score.batchServed();
        Results interactive = score.calls().ofClass("interactive");
        List<String> cells = List.of(
                score.name(),
                count(score.providers().calls()),
                percent(score.providers().throttledShare()),
                percent(score.providers().quotaUsed()),
                percent(score.onTime()),
                seconds(interactive.addedSeconds(0.99)),
                outOf(interactive.served(), interactive),
                outOf(batch, score.calls().ofClass("batch")),
                count(batch.promptTokens() / Math.max(1, batch.count())) + " tokens");
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private static String outOf(Results some, Results all) {
        return count(some.count()) + " of " + count(all.count());
    }
}
