package io.headgate.server.simulate;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the operator asks of a replay.
 *
 * @param scale how many calls are played for each recorded one
 * @param model for calls that name none; null takes the config's first
 * @param priorityClass for calls that name neither a class nor a configured client; null takes the highest
 * @param tpm the providers' limits, by channel name or {@link #EVERY_CHANNEL}
 */
public record ReplayOptions(
        double scale,
        @Nullable String model,
        @Nullable String priorityClass,
        Map<String, Long> rpm,
        Map<String, Long> tpm,
        long seed) {
    public static final String EVERY_CHANNEL = "";
}
