package io.headgate.sim.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.sim.engine.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds every scenario to its targets on every seed, and writes the measured values to target/scenarios.md. A
 * scenario that misses a target on some seeds is held to its recorded shortfall, which docs/admission.md lists.
 *
 * <p>{@code -Dscenario=REGEX} picks scenarios by name, {@code -Dseeds=N} sets how many seeds a short one gets, and
 * {@code -Dseed=N} starts from that seed, so {@code -Dseeds=1 -Dseed=N} replays a failure.
 */
class ScenarioTest {
    private static final Duration SHORT = Duration.ofSeconds(40);
    private static final Duration LONG = Duration.ofMinutes(6);
    private static final int SEEDS = Integer.getInteger("seeds", 4);
    private static final long FIRST_SEED = Long.getLong("seed", 1);
    private static final Pattern WANTED = Pattern.compile(System.getProperty("scenario", ""));

    /** The scenarios that get a long run in every build. With eight seeds or more, all do. */
    private static final Pattern ALWAYS_LONG =
            Pattern.compile("^(flood, batch|90% load|another user|no headers, no limits, \\d|fixed windows)");

    private static final List<String> table =
            new ArrayList<>(List.of("| Scenario | Target | Mean | Worst | Seeds that miss |", "|---|---|--:|--:|---|"));

    static Stream<Arguments> scenarios() {
        return Stream.of(
                        variants(SHORT, false, SEEDS),
                        variants(SHORT, true, SEEDS),
                        variants(LONG, false, Math.max(1, SEEDS / 8))
                                .filter(run -> SEEDS >= 8
                                        || ALWAYS_LONG
                                                .matcher(run.get()[0].toString())
                                                .find()))
                .flatMap(Function.identity());
    }

    private static Stream<Arguments> variants(Duration length, boolean streamed, int seeds) {
        return Scenarios.of(length, streamed).stream()
                .filter(scenario -> WANTED.matcher(scenario.toString()).find())
                .map(scenario -> Arguments.of(scenario, seeds));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("scenarios")
    void meetsItsTargetsOrFallsNoShorterThanRecorded(Scenario scenario, int seeds) {
        List<Report> reports = LongStream.range(FIRST_SEED, FIRST_SEED + seeds)
                .mapToObj(scenario::run)
                .toList();

        List<String> misses = new ArrayList<>();
        for (Target target : scenario.targets()) {
            double[] values = reports.stream().mapToDouble(target.figure()).toArray();
            List<Long> missed = IntStream.range(0, seeds)
                    .filter(run -> !target.isMetBy(values[run]))
                    .mapToObj(run -> FIRST_SEED + run)
                    .toList();
            String row = String.format(
                    Locale.ROOT,
                    "| %s | %s | %.4f | %.4f | %s |",
                    scenario,
                    target,
                    Arrays.stream(values).average().orElseThrow(),
                    Arrays.stream(values).reduce(target::worse).orElseThrow(),
                    missed.isEmpty() ? "none" : missed);
            table.add(row);
            if (!Arrays.stream(values).allMatch(scenario.enforced(target)::isMetBy)) {
                misses.add(row);
            }
        }
        assertThat(misses).isEmpty();
    }

    @AfterAll
    static void writeTable() throws IOException {
        Files.write(Path.of("target", "scenarios.md"), table);
    }
}
