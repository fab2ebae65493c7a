package io.headgate.server.config;

import io.headgate.core.config.StorageConfig;
import java.nio.file.Path;

/** Where the gateway writes: {@code data_dir} and {@code usage_log}. */
final class StorageReader {
    private StorageReader() {}

    static StorageConfig read(Section root) {
        StorageConfig defaults = StorageConfig.in(dataDir(root.get("data_dir")).toString());
        Section log = root.get("usage_log").section();
        String where = log.get("path").text();
        if (where != null) {
            where = where.equalsIgnoreCase(StorageConfig.STDOUT)
                    ? StorageConfig.STDOUT
                    : String.valueOf(Secrets.path(log.get("path"), where));
        }
        long maxFileBytes = Quantities.bytes(log.get("max_file_size"), defaults.usageLogMaxFileBytes(), 1024);
        long maxTotalBytes = Quantities.bytes(log.get("max_total_size"), defaults.usageLogMaxTotalBytes(), 1024);
        if (maxTotalBytes < maxFileBytes) {
            log.get("max_total_size").problem("is smaller than max_file_size; raise it, or lower that");
        }
        return new StorageConfig(defaults.dataDir(), where, maxFileBytes, maxTotalBytes);
    }

    private static Path dataDir(Setting setting) {
        Path given = Secrets.path(setting, setting.text());
        if (given != null) {
            return given;
        }
        String variable = setting.loading().variable("HEADGATE_DATA_DIR");
        return variable == null
                ? setting.loading().directory().resolve("headgate-data")
                : Path.of(variable).toAbsolutePath().normalize();
    }
}
