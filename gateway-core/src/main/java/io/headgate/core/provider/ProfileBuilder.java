package io.headgate.core.provider;

import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts from a plain OpenAI-compatible chat server, so that an entry in {@link Profiles} says only what differs. */
final class ProfileBuilder {
    private final String name;
    private final @Nullable String defaultBaseUrl;
    private final Set<Api> apis = EnumSet.of(Api.CHAT);
    private final Map<String, Duration> windows = new HashMap<>();
    private @Nullable String keyVariable;
    private @Nullable String baseUrlVariable;
    private List<String> ownModels = List.of();
    private Addressing addressing = Addressing.OPENAI;
    private ChargeRule.Output output = ChargeRule.Output.ACTUAL;
    private boolean chargesTools = true;
    private boolean chargesCacheReads = true;
    private String chatCapField = "max_tokens";
    private boolean reportsStreamUsageOnRequest = true;
    private boolean holdsState = true;

    private ProfileBuilder(String name, @Nullable String defaultBaseUrl) {
        this.name = name;
        this.defaultBaseUrl = defaultBaseUrl;
    }

    static ProfileBuilder profile(String name, @Nullable String defaultBaseUrl) {
        return new ProfileBuilder(name, defaultBaseUrl);
    }

    ProfileBuilder keyFrom(String variable) {
        keyVariable = variable;
        return this;
    }

    ProfileBuilder baseUrlFrom(String variable) {
        baseUrlVariable = variable;
        return this;
    }

    ProfileBuilder ownModels(String... patterns) {
        ownModels = List.of(patterns);
        return this;
    }

    ProfileBuilder addressing(Addressing style) {
        addressing = style;
        return this;
    }

    ProfileBuilder serves(Api... more) {
        Collections.addAll(apis, more);
        return this;
    }

    ProfileBuilder servesResponses() {
        return serves(Api.RESPONSES, Api.RESPONSES_UTILITY);
    }

    ProfileBuilder servesWhatOpenAiDoes() {
        return servesResponses()
                .serves(Api.COMPLETIONS, Api.EMBEDDINGS, Api.MODERATIONS, Api.STORED_RESOURCES)
                .serves(Api.IMAGES, Api.SPEECH, Api.TRANSCRIPTION);
    }

    ProfileBuilder chargesOutput(ChargeRule.Output rule) {
        output = rule;
        return this;
    }

    ProfileBuilder toolsAreFree() {
        chargesTools = false;
        return this;
    }

    ProfileBuilder cacheReadsAreFree() {
        chargesCacheReads = false;
        return this;
    }

    ProfileBuilder window(String budget, Duration window) {
        windows.put(budget, window);
        return this;
    }

    ProfileBuilder refusesIncludeUsage() {
        reportsStreamUsageOnRequest = false;
        return this;
    }

    /** OpenAI's newer chat models do, while most other servers know nothing else. */
    ProfileBuilder refusesMaxTokens() {
        chatCapField = "max_completion_tokens";
        return this;
    }

    ProfileBuilder holdsNoState() {
        holdsState = false;
        return this;
    }

    ProviderProfile build() {
        return new ProviderProfile(
                name,
                defaultBaseUrl,
                keyVariable,
                baseUrlVariable,
                ownModels,
                addressing,
                Collections.unmodifiableSet(apis),
                new ChargeRule(output, chargesTools, chargesCacheReads),
                Map.copyOf(windows),
                chatCapField,
                reportsStreamUsageOnRequest,
                holdsState);
    }
}
