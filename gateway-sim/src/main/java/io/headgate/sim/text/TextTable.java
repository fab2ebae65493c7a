package io.headgate.sim.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Rows in aligned columns: labels to the left, then figures to the right. */
public final class TextTable {
    private final int labelColumns;
    private final List<List<String>> rows = new ArrayList<>();

    public TextTable(int labelColumns) {
        this.labelColumns = labelColumns;
    }

    /**
     * Every row has as many cells as the first. Control characters are replaced, since a label may come from a file.
     */
    public TextTable row(String... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> cell.replaceAll("\\p{Cc}", "?"))
                .toList());
        return this;
    }

    @Override
    public String toString() {
        int[] widths = new int[rows.getFirst().size()];
        rows.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            StringJoiner line = new StringJoiner("  ");
            for (int column = 0; column < widths.length; column++) {
                String padding = " ".repeat(widths[column] - row.get(column).length());
                line.add(column < labelColumns ? row.get(column) + padding : padding + row.get(column));
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }
}
