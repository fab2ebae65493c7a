package io.headgate.server.state;

import io.headgate.core.budget.LearnedState;
import io.headgate.core.budget.Seconds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/**
 * Saves and loads {@link LearnedState} as JSON. The file is only ever a head start, so one that cannot be used costs a
 * warning and a cold start. One thread at a time may save.
 */
public final class StateFile {
    private static final Logger LOG = LoggerFactory.getLogger(StateFile.class);

    private static final int FORMAT_VERSION = 1;

    /** Built on first use, so that a first start does not pay for it. */
    private static final class Json {
        static final JsonMapper MAPPER = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
                .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .build();
    }

    /** {@code elapsedNanos} is the time since the state was saved. */
    public record Saved(LearnedState state, long elapsedNanos) {}

    record Contents(int version, long savedEpochMillis, LearnedState state) {}

    private final Path path;
    private final Clock clock;

    public StateFile(Path path) {
        this(path, Clock.systemUTC());
    }

    StateFile(Path path, Clock clock) {
        this.path = path.toAbsolutePath();
        this.clock = clock;
    }

    public void save(LearnedState state) throws IOException {
        byte[] json = Json.MAPPER.writeValueAsBytes(new Contents(FORMAT_VERSION, clock.millis(), state));
        AtomicFile.replace(path, draft -> Files.write(draft, json));
    }

    /** Empty when there is no file, or none that can be used. */
    public Optional<Saved> load() {
        if (Files.notExists(path)) {
            return Optional.empty();
        }
        try {
            JsonNode json = Json.MAPPER.readTree(Files.readAllBytes(path));
            if (json.path("version").asInt(0) != FORMAT_VERSION) {
                return startCold("it is not in format version " + FORMAT_VERSION);
            }
            Contents contents = Json.MAPPER.treeToValue(json, Contents.class);
            long elapsedMillis = Math.max(0, clock.millis() - contents.savedEpochMillis());
            return Optional.of(new Saved(contents.state(), Seconds.toNanos(elapsedMillis / 1e3)));
        } catch (JacksonException e) {
            return startCold("it is damaged: " + e.getOriginalMessage());
        } catch (IOException e) {
            return startCold("it cannot be read: " + e);
        }
    }

    private Optional<Saved> startCold(String why) {
        LOG.warn("Starting cold, without the state file {}, because {}", path, why);
        return Optional.empty();
    }
}
