package io.headgate.server.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.budget.LearnedState;
import io.headgate.core.provider.Meter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StateFileTest {
    private static final Instant SAVED = Instant.parse("2027-01-02T15:00:00Z");

    private static final LearnedState STATE = new LearnedState(List.of(new LearnedState.Account(
            "main",
            List.of("openai http://127.0.0.1:9000/v1"),
            Map.of("main", 20),
            List.of(
                    new LearnedState.Pool(
                            "*", 0, List.of(), List.of(new LearnedState.Level(Meter.REQUESTS, 12.5)), List.of()),
                    new LearnedState.Pool(
                            "gpt-5",
                            2.5,
                            List.of(new LearnedState.Reported(
                                    "tokens",
                                    Meter.TOKENS,
                                    600_000,
                                    60,
                                    0,
                                    false,
                                    0.25,
                                    1500.5,
                                    4,
                                    List.of(0.0, 1.0, 0.0, 0.98, 1.0, 0.0, 0.0, 0.0))),
                            List.of(),
                            List.of(new LearnedState.Inferred(Meter.TOKENS, 9000)))))));

    @TempDir
    Path folder;

    private Path path() {
        return folder.resolve("data/state.json");
    }

    private StateFile fileAt(Instant time) {
        return new StateFile(path(), Clock.fixed(time, ZoneOffset.UTC));
    }

    private static String version1() throws IOException {
        try (InputStream in = StateFileTest.class.getResourceAsStream("/state-v1.json")) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private Optional<StateFile.Saved> load(String contents) throws IOException {
        Files.createDirectories(path().getParent());
        Files.writeString(path(), contents);
        return fileAt(SAVED).load();
    }

    @Test
    void givesBackWhatWasSavedWithItsAge() throws IOException {
        fileAt(SAVED).save(new LearnedState(List.of()));
        fileAt(SAVED).save(STATE);

        assertThat(fileAt(SAVED.plusSeconds(7)).load()).contains(new StateFile.Saved(STATE, 7_000_000_000L));
        assertThat(fileAt(SAVED.minusSeconds(7)).load()).contains(new StateFile.Saved(STATE, 0));
    }

    @Test
    void stillReadsVersion1() throws IOException {
        assertThat(load(version1())).contains(new StateFile.Saved(STATE, 0));
    }

    @Test
    void noFileIsAColdStart() {
        assertThat(fileAt(SAVED).load()).isEmpty();
    }

    static Stream<String> damaged() throws IOException {
        String whole = version1();
        return Stream.of(
                "",
                "null",
                "[]",
                "\0\0\0\0",
                "{\"version\":1}",
                whole.substring(0, whole.length() / 2),
                whole + "}",
                whole.replace("\"version\": 1", "\"version\": 2"),
                whole.replace("600000", "0"),
                whole.replace("1500.5", "1e999"),
                whole.replace("0.25", "0"),
                whole.replace("4.0", "-4.0"),
                whole.replace("0.98, ", ""),
                whole.replace("\"gpt-5\"", "null"),
                whole.replace("TOKENS", "COINS"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("damaged")
    void aDamagedFileIsAColdStartAndIsReplacedByTheNextSave(String contents) throws IOException {
        assertThat(load(contents)).isEmpty();

        fileAt(SAVED).save(STATE);

        assertThat(fileAt(SAVED).load()).isPresent();
    }
}
