package io.headgate.server.cli;

import static java.util.Objects.requireNonNullElse;

import io.headgate.core.config.Policy;
import io.headgate.server.config.ConfigException;
import io.headgate.server.config.ConfigSource;
import io.headgate.server.simulate.Replay;
import io.headgate.server.simulate.ReplayOptions;
import io.headgate.sim.trace.TraceException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "simulate",
        description = "Replays a usage log or a CSV trace against a config on a virtual clock. Needs no keys.",
        sortOptions = false)
final class SimulateCommand implements Callable<Integer> {
    private static final Pattern LIMIT = Pattern.compile("(?:(.+)=)?(\\d{1,12}(?:\\.\\d{1,6})?)([kKmM]?)");

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "Usage logs, or CSV with the columns timestamp, prompt_tokens and output_tokens, and"
                    + " optionally client, class, model and max_tokens.")
    private List<Path> files = List.of();

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "Default: ./channels.yaml.")
    private @Nullable Path config;

    @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiplies the traffic: 2 doubles it. Default: 1.")
    private double scale = 1;

    @Option(
            names = "--tpm",
            paramLabel = "[CHANNEL=]N",
            description = "A provider's tokens a minute for each model, such as 450k or spare=2M. By default limits"
                    + " come from the headers in the log, or else from the config.")
    private List<String> tpm = new ArrayList<>();

    @Option(names = "--rpm", paramLabel = "[CHANNEL=]N", description = "The same for requests a minute.")
    private List<String> rpm = new ArrayList<>();

    @Option(
            names = "--model",
            paramLabel = "NAME",
            description = "For rows that name none. Default: the config's first.")
    private @Nullable String model;

    @Option(
            names = "--class",
            paramLabel = "NAME",
            description = "For rows that name neither a class nor a configured client. Default: the highest.")
    private @Nullable String priorityClass;

    @Option(names = "--seed", paramLabel = "N", description = "Another seed gives another run. Default: 1.")
    private long seed = 1;

    @Override
    public Integer call() throws ConfigException {
        if (!(scale > 0)) {
            throw new IllegalArgumentException("--scale must be above 0");
        }
        ReplayOptions options =
                new ReplayOptions(scale, model, priorityClass, limits("--rpm", rpm), limits("--tpm", tpm), seed);
        try {
            Policy policy = ConfigSource.of(config, System.getenv()).loadPolicy();
            System.out.print(Replay.run(policy, files, options));
            return 0;
        } catch (TraceException e) {
            System.err.println(e.getMessage());
            return 1;
        }
    }

    private static Map<String, Long> limits(String option, List<String> values) {
        Map<String, Long> byChannel = new HashMap<>();
        for (String value : values) {
            Matcher limit = LIMIT.matcher(value);
            long amount = limit.matches() ? amount(limit.group(2), limit.group(3)) : 0;
            if (amount < 1) {
                throw new IllegalArgumentException(
                        option + " takes a limit such as 500, 450k or main=1.2M, not " + value);
            }
            byChannel.put(requireNonNullElse(limit.group(1), ReplayOptions.EVERY_CHANNEL), amount);
        }
        return byChannel;
    }

    /** Zero for a fraction with no unit, since 30.000 may mean thirty thousand. */
    private static long amount(String number, String unit) {
        if (unit.isEmpty()) {
            return number.contains(".") ? 0 : Long.parseLong(number);
        }
        return Math.round(Double.parseDouble(number) * (unit.equalsIgnoreCase("k") ? 1e3 : 1e6));
    }
}
