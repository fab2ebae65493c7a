package io.headgate.it.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each fuzz target on its seeds and on seeded damage to them, without Jazzer. */
class FuzzTargetsIT {
    private static final int INPUTS = 1500;

    static List<Seeds.Target> targets() {
        return Seeds.TARGETS;
    }

    @ParameterizedTest
    @MethodSource("targets")
    void theParserAgreesWithItsOracle(Seeds.Target target) {
        List<String> seeds = target.seeds();
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < INPUTS; i++) {
            String input = seeds.get(i % seeds.size());
            for (int edits = i < seeds.size() ? 0 : random.nextInt(1, 4); edits > 0; edits--) {
                input = damaged(input, seeds.get(random.nextInt(seeds.size())), random);
            }
            byte[] bytes = input.getBytes(UTF_8);
            assertThatCode(() -> target.check().accept(bytes)).as("%s", input).doesNotThrowAnyException();
        }
    }

    /** Puts a piece of {@code donor} in the place of a piece of {@code text}, or of all its rest. */
    private static String damaged(String text, String donor, SplittableRandom random) {
        int start = random.nextInt(text.length() + 1);
        int end = random.nextInt(8) == 0 ? text.length() : Math.min(text.length(), start + random.nextInt(4));
        int from = random.nextInt(donor.length());
        String piece = donor.substring(from, Math.min(donor.length(), from + random.nextInt(random.nextInt(1, 30))));
        return text.substring(0, start) + piece + text.substring(end);
    }
}
