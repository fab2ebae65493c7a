package io.headgate.server.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One pass over a config: what its values may refer to, and the problems found so far. */
final class Loading {
    private static final int MAX_PROBLEMS_SHOWN = 100;

    private final @Nullable Path file;
    private final Map<String, String> env;
    private final boolean needsSecrets;
    private final InputFiles inputs = new InputFiles();
    private final List<Problem> problems = new ArrayList<>();
    private final List<Section> sections = new ArrayList<>();

    private record Problem(int line, String text) {}

    Loading(@Nullable Path file, Map<String, String> env, boolean needsSecrets) {
        this.file = file;
        this.env = env;
        this.needsSecrets = needsSecrets;
    }

    /** False when nothing will be served, so a key or certificate that is not at hand is no problem. */
    boolean needsSecrets() {
        return needsSecrets;
    }

    InputFiles inputs() {
        return inputs;
    }

    /** Null if the variable is unset or blank. */
    @Nullable
    String variable(String name) {
        String value = env.getOrDefault(name, "").strip();
        return value.isEmpty() ? null : value;
    }

    /** What relative paths start from. A link to the config file is not followed: a ConfigMap's target moves. */
    Path directory() {
        return file == null
                ? Path.of("").toAbsolutePath()
                : file.toAbsolutePath().resolveSibling("").normalize();
    }

    void report(int line, String path, String message) {
        String place = file == null ? "environment" : file + ":" + line;
        problems.add(new Problem(line, place + ": " + (path.isEmpty() ? "" : path + ": ") + message));
    }

    void opened(Section section) {
        sections.add(section);
    }

    /** Returns what was read if nothing was wrong with it. */
    <T> T finish(T result) throws ConfigException {
        sections.forEach(Section::reportUnknownKeys);
        if (problems.isEmpty()) {
            return result;
        }
        List<String> shown = new ArrayList<>();
        problems.stream()
                .sorted(Comparator.comparingInt(Problem::line))
                .limit(MAX_PROBLEMS_SHOWN)
                .forEach(problem -> shown.add(problem.text()));
        if (problems.size() > shown.size()) {
            shown.add("and " + (problems.size() - shown.size()) + " more");
        }
        throw new ConfigException(shown);
    }
}
