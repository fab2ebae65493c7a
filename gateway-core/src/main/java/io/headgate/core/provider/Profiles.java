package io.headgate.core.provider;

import java.util.EnumSet;
import java.util.List;
import java.util.Optional;

/** The built-in provider profiles. */
public final class Profiles {
    public static final ProviderProfile OPENAI = new ProviderProfile(
            "openai",
            "https://api.openai.com/v1",
            "OPENAI_API_KEY",
            "",
            EnumSet.complementOf(EnumSet.of(Api.MESSAGES, Api.COUNT_TOKENS, Api.RERANK)),
            new ChargeRule(ChargeRule.Output.FREE, false, true),
            true);

    private static final List<ProviderProfile> ALL = List.of(OPENAI);

    private Profiles() {}

    public static List<ProviderProfile> all() {
        return ALL;
    }

    public static Optional<ProviderProfile> named(String name) {
        return ALL.stream()
                .filter(profile -> profile.name().equalsIgnoreCase(name))
                .findFirst();
    }
}
