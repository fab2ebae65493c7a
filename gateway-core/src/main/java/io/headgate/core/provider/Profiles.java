package io.headgate.core.provider;

import static io.headgate.core.provider.Api.COMPLETIONS;
import static io.headgate.core.provider.Api.COUNT_TOKENS;
import static io.headgate.core.provider.Api.EMBEDDINGS;
import static io.headgate.core.provider.Api.IMAGES;
import static io.headgate.core.provider.Api.MESSAGES;
import static io.headgate.core.provider.Api.MODERATIONS;
import static io.headgate.core.provider.Api.RERANK;
import static io.headgate.core.provider.Api.SPEECH;
import static io.headgate.core.provider.Api.STORED_RESOURCES;
import static io.headgate.core.provider.Api.TRANSCRIPTION;
import static io.headgate.core.provider.ProfileBuilder.profile;

import io.headgate.core.provider.ChargeRule.Output;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The built-in provider profiles. Every one serves chat. */
public final class Profiles {
    /** Its guide says that max_tokens is charged, but no response recorded since March 2025 shows that. */
    public static final ProviderProfile OPENAI = profile("openai", "https://api.openai.com/v1")
            .keyFrom("OPENAI_API_KEY")
            .baseUrlFrom("OPENAI_BASE_URL")
            .servesWhatOpenAiDoes()
            .chargesOutput(Output.FREE)
            .toolsAreFree()
            .refusesMaxTokens()
            .build();

    public static final ProviderProfile ANTHROPIC = profile("anthropic", "https://api.anthropic.com")
            .keyFrom("ANTHROPIC_API_KEY")
            .baseUrlFrom("ANTHROPIC_BASE_URL")
            .ownModels("claude*")
            .addressing(Addressing.ANTHROPIC)
            .serves(MESSAGES, COUNT_TOKENS, STORED_RESOURCES)
            .cacheReadsAreFree()
            .build();

    public static final ProviderProfile OPENROUTER = profile("openrouter", "https://openrouter.ai/api/v1")
            .keyFrom("OPENROUTER_API_KEY")
            .ownModels("*/*")
            .serves(Api.RESPONSES, COMPLETIONS, EMBEDDINGS)
            .build();

    public static final ProviderProfile OPENAI_COMPATIBLE = profile("openai-compatible", null)
            .servesWhatOpenAiDoes()
            .serves(RERANK)
            .build();

    private static final List<ProviderProfile> ALL = List.of(
            OPENAI,
            profile("azure", null)
                    .keyFrom("AZURE_OPENAI_API_KEY")
                    .baseUrlFrom("AZURE_OPENAI_ENDPOINT")
                    .addressing(Addressing.AZURE)
                    .servesWhatOpenAiDoes()
                    .chargesOutput(Output.CAP)
                    .toolsAreFree()
                    .refusesMaxTokens()
                    .build(),
            ANTHROPIC,
            profile("gemini", "https://generativelanguage.googleapis.com/v1beta/openai")
                    .keyFrom("GEMINI_API_KEY")
                    .ownModels("gemini-*", "gemma-*", "imagen-*", "models/*")
                    .serves(EMBEDDINGS, IMAGES, STORED_RESOURCES)
                    .chargesOutput(Output.FREE)
                    .build(),
            profile("groq", "https://api.groq.com/openai/v1")
                    .keyFrom("GROQ_API_KEY")
                    .ownModels("llama-*", "groq/*", "whisper-large-*")
                    .serves(Api.RESPONSES, SPEECH, TRANSCRIPTION, STORED_RESOURCES)
                    .chargesOutput(Output.CAP)
                    .cacheReadsAreFree()
                    .window("requests", Duration.ofDays(1))
                    .build(),
            profile("mistral", "https://api.mistral.ai/v1")
                    .keyFrom("MISTRAL_API_KEY")
                    .ownModels("mistral-*", "open-mi*", "ministral-*", "magistral-*", "codestral-*", "devstral-*")
                    .serves(EMBEDDINGS, MODERATIONS, TRANSCRIPTION, STORED_RESOURCES)
                    .cacheReadsAreFree()
                    .refusesIncludeUsage()
                    .build(),
            profile("cerebras", "https://api.cerebras.ai/v1")
                    .keyFrom("CEREBRAS_API_KEY")
                    .ownModels("llama3*", "qwen-3-*", "gpt-oss-*", "zai-glm-*")
                    .serves(COMPLETIONS)
                    .chargesOutput(Output.CAP_REFUNDED)
                    .build(),
            profile("together", "https://api.together.ai/v1")
                    .keyFrom("TOGETHER_API_KEY")
                    .ownModels("*/*")
                    .serves(COMPLETIONS, EMBEDDINGS, RERANK, IMAGES, SPEECH, TRANSCRIPTION, STORED_RESOURCES)
                    .window("requests", Duration.ofSeconds(1))
                    .window("tokens", Duration.ofSeconds(1))
                    .build(),
            profile("fireworks", "https://api.fireworks.ai/inference/v1")
                    .keyFrom("FIREWORKS_API_KEY")
                    .ownModels("accounts/*")
                    .servesResponses()
                    .serves(COMPLETIONS, EMBEDDINGS, RERANK)
                    .cacheReadsAreFree()
                    .build(),
            profile("xai", "https://api.x.ai/v1")
                    .keyFrom("XAI_API_KEY")
                    .ownModels("grok-*")
                    .servesResponses()
                    .serves(COMPLETIONS, IMAGES, STORED_RESOURCES)
                    .build(),
            profile("deepseek", "https://api.deepseek.com")
                    .keyFrom("DEEPSEEK_API_KEY")
                    .ownModels("deepseek-*")
                    .build(),
            OPENROUTER,
            profile("bedrock", null)
                    .keyFrom("AWS_BEARER_TOKEN_BEDROCK")
                    .servesResponses()
                    .chargesOutput(Output.CAP_REFUNDED)
                    .cacheReadsAreFree()
                    .build(),
            profile("vllm", "http://127.0.0.1:8000/v1")
                    .addressing(Addressing.SELF_HOSTED)
                    .servesResponses()
                    .serves(COMPLETIONS, EMBEDDINGS, RERANK, TRANSCRIPTION, MESSAGES, COUNT_TOKENS)
                    .build(),
            profile("ollama", "http://127.0.0.1:11434/v1")
                    .addressing(Addressing.SELF_HOSTED)
                    .serves(Api.RESPONSES, COMPLETIONS, EMBEDDINGS, IMAGES, MESSAGES)
                    .holdsNoState()
                    .build(),
            profile("llamacpp", "http://127.0.0.1:8080/v1")
                    .addressing(Addressing.SELF_HOSTED)
                    .serves(Api.RESPONSES, COMPLETIONS, EMBEDDINGS, RERANK, TRANSCRIPTION, MESSAGES, COUNT_TOKENS)
                    .holdsNoState()
                    .build(),
            OPENAI_COMPATIBLE);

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
