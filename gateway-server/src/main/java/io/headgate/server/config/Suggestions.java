package io.headgate.server.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** What to say about a name that is not one of the known ones. */
final class Suggestions {
    private static final int MAX_LISTED = 25;
    private static final DamerauLevenshteinDistance EDITS = new DamerauLevenshteinDistance();

    private Suggestions() {}

    static String advise(String typed, Collection<String> known) {
        return nearest(typed, known)
                .map(name -> "did you mean \"" + name + "\"?")
                .orElseGet(() -> "use one of: "
                        + String.join(", ", known.stream().limit(MAX_LISTED).toList())
                        + (known.size() > MAX_LISTED ? ", ..." : ""));
    }

    static Optional<String> nearest(String typed, Collection<String> known) {
        return known.stream()
                .filter(name -> distance(typed, name) <= Math.min(2, name.length() / 2) + name.length() / 10)
                .min(Comparator.comparingInt(name -> distance(typed, name)));
    }

    private static int distance(String one, String other) {
        return EDITS.apply(letters(one), letters(other));
    }

    private static String letters(String name) {
        return name.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "");
    }
}
