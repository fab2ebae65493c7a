package io.headgate.sim.trace;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A trace's columns. Letter case, spaces and punctuation in their names do not matter. */
enum Column {
    TIME("timestamp", "time", "arrival"),
    SECONDS("seconds"),
    PROMPT("contexttokens", "prompttokens", "inputtokens", "requesttokens"),
    OUTPUT("generatedtokens", "completiontokens", "outputtokens", "responsetokens"),
    MAX_TOKENS("maxtokens"),
    CLIENT("client"),
    CLASS("class"),
    MODEL("model");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> names;

    Column(String... names) {
        this.names = List.of(names);
    }

    static Optional<Column> named(String heading) {
        String name = heading.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
        return Arrays.stream(values())
                .filter(column -> column.names.contains(name))
                .findFirst();
    }
}
