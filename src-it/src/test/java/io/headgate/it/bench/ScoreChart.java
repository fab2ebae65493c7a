package io.headgate.it.bench;

import io.headgate.sim.text.Figures;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Three bar charts side by side, with a row for each gateway. */
final class ScoreChart {
    private static final int LABEL_WIDTH = 190;
    private static final int PANEL_WIDTH = 220;
    private static final int BAR_WIDTH = 150;
    private static final int ROW_HEIGHT = 28;
    private static final int TOP = 44;

    private record Panel(String title, ToDoubleFunction<Flood.Score> share) {}

    private static final List<Panel> PANELS = List.of(
            new Panel("Provider calls answered 429", score -> score.providers().throttledShare()),
            new Panel("Interactive calls on time", Flood.Score::onTime),
            new Panel("Quota used", score -> score.providers().quotaUsed()));

    private ScoreChart() {}

    static String svg(List<Flood.Score> scores) {
        StringBuilder svg = new StringBuilder(
                """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s" \
                font-family="sans-serif" font-size="13" fill="#1f2933">
                <title>Gateways at 2.5 times their providers' quota</title>
                <rect width="100%%" height="100%%" fill="#fff"/>
                """.formatted(LABEL_WIDTH + 10 + PANELS.size() * PANEL_WIDTH, TOP + scores.size() * ROW_HEIGHT + 10));
        for (int row = 0; row < scores.size(); row++) {
            svg.append(text(
                    LABEL_WIDTH,
                    TOP + row * ROW_HEIGHT + 14,
                    " text-anchor=\"end\"",
                    scores.get(row).name()));
        }
        for (int column = 0; column < PANELS.size(); column++) {
            int left = LABEL_WIDTH + 14 + column * PANEL_WIDTH;
            svg.append(text(
                    left, TOP - 16, " font-weight=\"bold\"", PANELS.get(column).title()));
            for (int row = 0; row < scores.size(); row++) {
                double share = PANELS.get(column).share().applyAsDouble(scores.get(row));
                int top = TOP + row * ROW_HEIGHT;
                String colour = scores.get(row).name().equals("Headgate") ? "#1565c0" : "#8795a1";
                svg.append(bar(left, top, 1, "#eef1f4"))
                        .append(bar(left, top, Math.min(1, share), colour))
                        .append(text(left + BAR_WIDTH + 6, top + 14, "", Figures.percent(share)));
            }
        }
        return svg.append("</svg>\n").toString();
    }

    private static String bar(int x, int y, double share, String colour) {
        return "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"18\" fill=\"%s\"/>\n"
                .formatted(x, y, Math.round(share * BAR_WIDTH), colour);
    }

    private static String text(int x, int y, String attributes, String content) {
        return "<text x=\"%s\" y=\"%s\"%s>%s</text>\n".formatted(x, y, attributes, content);
    }
}
