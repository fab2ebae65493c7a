package io.headgate.sim.trace;

import static java.util.Objects.requireNonNull;

import io.headgate.core.call.CallSize;
import io.headgate.core.provider.Api;
import io.headgate.sim.provider.Work;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.databind.MappingIterator;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvReadFeature;
import tools.jackson.dataformat.csv.CsvSchema;

/** A trace with a row for each call: its time, its prompt tokens and its output tokens, and perhaps more. */
public final class CsvTrace {
    private static final char[] SEPARATORS = {',', ';', '\t', '|'};
    private static final int MAX_LINES_ABOVE_HEADER = 50;
    private static final CsvMapper CSV = CsvMapper.builder()
            .enable(CsvReadFeature.WRAP_AS_ARRAY, CsvReadFeature.TRIM_SPACES)
            .build();

    private final Path file;
    private final Recording recording;
    private final Map<Column, Integer> columns = new EnumMap<>(Column.class);
    private String[] headings = {};
    private long linesAboveRows;
    private boolean firstRow = true;

    private CsvTrace(Path file, Recording recording) {
        this.file = file;
        this.recording = recording;
    }

    /** Adds the calls that {@code text} holds; {@code file} names it in errors. */
    public static void read(Path file, BufferedReader text, Recording into) throws IOException, TraceException {
        CsvTrace trace = new CsvTrace(file, into);
        trace.readRows(text, trace.readHeader(text));
    }

    /** Skips any title above the header, and returns the separator. */
    private char readHeader(BufferedReader text) throws IOException, TraceException {
        for (String line; linesAboveRows++ < MAX_LINES_ABOVE_HEADER && (line = text.readLine()) != null; ) {
            for (char separator : SEPARATORS) {
                if (takeAsHeader(line.split(Pattern.quote(String.valueOf(separator)), -1))) {
                    return separator;
                }
            }
        }
        throw new TraceException(file + ": no header row with the columns timestamp, prompt_tokens (or ContextTokens)"
                + " and output_tokens (or GeneratedTokens); a trace is CSV in UTF-8, and a usage log is JSON Lines");
    }

    private boolean takeAsHeader(String[] cells) throws TraceException {
        columns.clear();
        headings = cells;
        String repeated = null;
        for (int index = 0; index < cells.length; index++) {
            Column column = Column.named(cells[index]).orElse(null);
            if (column != null && columns.put(column, index) != null) {
                repeated = cells[index];
            }
        }
        boolean complete = (columns.containsKey(Column.TIME) || columns.containsKey(Column.SECONDS))
                && columns.containsKey(Column.PROMPT)
                && columns.containsKey(Column.OUTPUT);
        if (complete && repeated != null) {
            throw new TraceException(
                    file,
                    linesAboveRows,
                    "the column " + TraceException.quote(repeated) + " repeats another; remove one");
        }
        return complete;
    }

    private void readRows(BufferedReader text, char separator) throws IOException, TraceException {
        long line = linesAboveRows + 1;
        try (MappingIterator<String[]> rows = CSV.readerFor(String[].class)
                .with(CsvSchema.emptySchema().withColumnSeparator(separator))
                .readValues(text)) {
            while (rows.hasNextValue()) {
                line = linesAboveRows + rows.currentLocation().getLineNr();
                add(rows.nextValue());
            }
        } catch (JacksonIOException e) {
            throw e.getCause();
        } catch (JacksonException e) {
            throw new TraceException(file, line, "not CSV: " + e.getOriginalMessage());
        } catch (IllegalArgumentException e) {
            throw new TraceException(file, line, String.valueOf(e.getMessage()));
        }
    }

    private void add(String[] row) {
        boolean repeatsHeader = Column.named(text(row, Column.PROMPT)).isPresent();
        if (repeatsHeader || Arrays.stream(row).allMatch(String::isBlank) || row[0].startsWith("#")) {
            return;
        }
        if (Arrays.stream(row).skip(headings.length).anyMatch(cell -> !cell.isBlank())) {
            throw new IllegalArgumentException(row.length + " values under " + headings.length
                    + " columns; quote any value that holds the separator");
        }
        Instant time = columns.containsKey(Column.SECONDS) && !columns.containsKey(Column.TIME)
                ? value(row, Column.SECONDS, Cells::seconds)
                : value(row, Column.TIME, firstRow ? Cells::firstTime : Cells::time);
        firstRow = false;
        long cap =
                text(row, Column.MAX_TOKENS).isEmpty() ? CallSize.NO_CAP : value(row, Column.MAX_TOKENS, Cells::count);
        Work work =
                new Work(value(row, Column.PROMPT, Cells::count), cap, value(row, Column.OUTPUT, Cells::count), false);
        recording.add(time, text(row, Column.CLIENT), text(row, Column.CLASS), Api.CHAT, text(row, Column.MODEL), work);
    }

    private <T> T value(String[] row, Column column, Function<String, T> parser) {
        String text = text(row, column);
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            String heading = headings[requireNonNull(columns.get(column))]
                    .replaceAll("[^\\w ]", "")
                    .strip();
            String problem = text.isEmpty() ? "is empty" : TraceException.quote(text) + " " + e.getMessage();
            throw new IllegalArgumentException(heading + " " + problem, e);
        }
    }

    private String text(String[] row, Column column) {
        Integer index = columns.get(column);
        return index == null || index >= row.length
                ? ""
                : row[index].replace('\u00a0', ' ').strip();
    }
}
