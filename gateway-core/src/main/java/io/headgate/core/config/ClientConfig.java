package io.headgate.core.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tenant.
 *
 * @param keyHashes the SHA-256 of each key it may use, in lower-case hex; the keys themselves are not kept
 * @param maxTokens a cap on the output that a call may ask for, or {@link Limits#UNSET}
 * @param resourcesChannel the channel whose files, batches and other stored resources this client may use
 */
public record ClientConfig(
        String name,
        List<String> keyHashes,
        String priorityClass,
        double weight,
        ModelMap models,
        Limits limits,
        long maxTokens,
        @Nullable String resourcesChannel) {

    /** Stands for every caller when no clients are configured. */
    public static final ClientConfig ANONYMOUS = of("anonymous", ClassConfig.INTERACTIVE.name());

    public static ClientConfig of(String name, String priorityClass) {
        return new ClientConfig(name, List.of(), priorityClass, 1, ModelMap.ALL, Limits.NONE, Limits.UNSET, null);
    }
}
