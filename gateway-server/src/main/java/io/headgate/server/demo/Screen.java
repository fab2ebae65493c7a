package io.headgate.server.demo;

import static io.headgate.sim.text.Figures.count;
import static io.headgate.sim.text.Figures.percent;

import io.headgate.core.config.ClassConfig;
import io.headgate.sim.text.TextTable;
import io.headgate.sim.traffic.Flow;
import java.io.PrintStream;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** What the demo prints. On a terminal the table is redrawn in place; elsewhere a new one follows now and then. */
final class Screen {
    private static final int SECONDS_BETWEEN_PIPED_TABLES = 5;

    private final PrintStream out;
    private final boolean terminal;
    private long linesToRedraw;

    Screen(PrintStream out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    void introduce(int proxyPort, int adminPort) {
        out.print("""
                Two simulated providers allow 1.2M and 0.6M tokens a minute. Clients ask for
                2.5 times that. Headgate was told no limits. Ctrl-C stops the demo.

                Dashboard: http://127.0.0.1:%2$s/

                curl http://127.0.0.1:%1$s/v1/chat/completions -H 'Authorization: Bearer %3$s' \
                -H 'Content-Type: application/json' -d '{"model":"%4$s","messages":[{"role":"user","content":"Hi"}]}'

                from openai import OpenAI
                client = OpenAI(base_url="http://127.0.0.1:%1$s/v1", api_key="%3$s")
                print(client.responses.create(model="%4$s", input="Hi").output_text)
                """.formatted(proxyPort, adminPort, DemoConfig.keyOf(DemoConfig.WEB), Flow.MODEL));
        out.flush();
    }

    void update(long second, boolean last, Side gated, int queued, Side direct) {
        if (!terminal && !last && second % SECONDS_BETWEEN_PIPED_TABLES != 0) {
            return;
        }
        TextTable table = new TextTable(1).row("After " + second + " s", "With Headgate", "No gateway");
        BiConsumer<String, Function<Side, String>> row =
                (label, figure) -> table.row(label, figure.apply(gated), figure.apply(direct));
        row.accept("Calls admitted to providers", side -> count(side.providers().calls()));
        row.accept("  throttled with a 429", side -> percent(side.providers().throttledShare()));
        row.accept("Quota used", side -> percent(Math.min(1, side.providers().quotaUsed())));
        row.accept(
                "Interactive calls served",
                side -> count(side.tally(ClassConfig.INTERACTIVE).served()));
        row.accept(
                "  on time (0.5 s added at most)",
                side -> percent(side.tally(ClassConfig.INTERACTIVE).onTimeShare()));
        row.accept(
                "Batch calls served",
                side -> count(side.tally(ClassConfig.BATCH).served()));
        table.row("Queued now", count(queued), "-");
        row.accept(
                "Shed or failed: interactive, batch",
                side -> count(side.tally(ClassConfig.INTERACTIVE).lost()) + ", "
                        + count(side.tally(ClassConfig.BATCH).lost()));

        String text = "\n" + table;
        out.print(linesToRedraw > 0 ? "\033[" + linesToRedraw + "F\033[J" + text : text);
        out.flush();
        linesToRedraw = terminal ? text.lines().count() : 0;
    }
}
