package io.headgate.it.faults;

import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** A weighted choice. The first draws take each option in turn, so that even a short run meets the rare ones. */
final class Odds<T> {
    private static final int ROUNDS_IN_TURN = 4;

    private final List<T> options;
    private final List<T> weighted;

    Odds(T[] options, ToIntFunction<T> weight) {
        this.options = List.of(options);
        weighted = Stream.of(options)
                .flatMap(option -> Collections.nCopies(weight.applyAsInt(option), option).stream())
                .toList();
    }

    /** Only every tenth of the first draws goes in turn, since a burst of faults would open every circuit. */
    T draw(int number, SplittableRandom random) {
        return number % 10 == 0 && number / 10 < ROUNDS_IN_TURN * options.size()
                ? options.get(number / 10 / ROUNDS_IN_TURN)
                : weighted.get(random.nextInt(weighted.size()));
    }
}
