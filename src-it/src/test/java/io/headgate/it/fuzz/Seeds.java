package io.headgate.it.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * The fuzz targets and the inputs that they start from. A target is a class with Jazzer's {@code fuzzerTestOneInput},
 * which throws when the parser disagrees with its oracle. bench/fuzz.sh runs them under Jazzer.
 */
public final class Seeds {
    record Target(Class<?> type, Consumer<byte[]> check, List<String> seeds) {
        @Override
        public String toString() {
            return type.getSimpleName();
        }
    }

    static final List<Target> TARGETS = List.of(
            new Target(EventScannerFuzz.class, EventScannerFuzz::fuzzerTestOneInput, EventScannerFuzz.SEEDS),
            new Target(StreamReaderFuzz.class, StreamReaderFuzz::fuzzerTestOneInput, StreamReaderFuzz.SEEDS),
            new Target(JsonBodyFuzz.class, JsonBodyFuzz::fuzzerTestOneInput, JsonBodyFuzz.SEEDS),
            new Target(FormFuzz.class, FormFuzz::fuzzerTestOneInput, FormFuzz.SEEDS),
            new Target(HeaderValueFuzz.class, HeaderValueFuzz::fuzzerTestOneInput, HeaderValueFuzz.SEEDS),
            new Target(RouteFuzz.class, RouteFuzz::fuzzerTestOneInput, RouteFuzz.SEEDS),
            new Target(DurationFuzz.class, DurationFuzz::fuzzerTestOneInput, DurationFuzz.SEEDS),
            new Target(CsvTraceFuzz.class, CsvTraceFuzz::fuzzerTestOneInput, CsvTraceFuzz.SEEDS),
            new Target(UsageLogFuzz.class, UsageLogFuzz::fuzzerTestOneInput, UsageLogFuzz.SEEDS),
            new Target(OwnerJournalFuzz.class, OwnerJournalFuzz::fuzzerTestOneInput, OwnerJournalFuzz.SEEDS),
            new Target(ConfigFuzz.class, ConfigFuzz::fuzzerTestOneInput, ConfigFuzz.SEEDS));

    private Seeds() {}

    /** Writes each target's seeds into a folder of its name, under the given one. */
    public static void main(String[] args) throws IOException {
        for (Target target : TARGETS) {
            Path corpus = Files.createDirectories(Path.of(args[0], target.toString()));
            for (int i = 0; i < target.seeds().size(); i++) {
                Files.writeString(corpus.resolve("seed-" + i), target.seeds().get(i));
            }
        }
    }
}
