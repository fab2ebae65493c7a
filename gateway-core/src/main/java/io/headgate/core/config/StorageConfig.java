package io.headgate.core.config;

import org.jspecify.annotations.Nullable;

/**
 * Where the gateway writes.
 *
 * @param dataDir an absolute path; it holds the state file and, by default, the usage log
 * @param usageLog an absolute path or {@link #STDOUT}; null means a file in {@code dataDir}
 * @param usageLogMaxFileBytes the size at which the log is rotated
 * @param usageLogMaxTotalBytes the size of all rotated files, past which the oldest is deleted
 */
public record StorageConfig(
        String dataDir, @Nullable String usageLog, long usageLogMaxFileBytes, long usageLogMaxTotalBytes) {

    public static final String STDOUT = "stdout";

    public static StorageConfig in(String dataDir) {
        return new StorageConfig(dataDir, null, 100L << 20, 2L << 30);
    }
}
