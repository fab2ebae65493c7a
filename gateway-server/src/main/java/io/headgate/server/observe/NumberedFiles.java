package io.headgate.server.observe;

import ch.qos.logback.core.rolling.RollingPolicyBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rotates as logrotate does: the file becomes file.1, file.1 becomes file.2, and the oldest goes. Logback's own
 * policies read the path as a pattern, and fail in a folder whose name holds a percent sign.
 */
final class NumberedFiles extends RollingPolicyBase {
    private static final Logger LOG = LoggerFactory.getLogger(NumberedFiles.class);

    private final Path file;
    private final long kept;
    private boolean hasWarned;

    NumberedFiles(Path file, long kept) {
        this.file = file;
        this.kept = kept;
    }

    @Override
    public void rollover() {
        long free = 1;
        while (free < kept && Files.exists(numbered(free))) {
            free++;
        }
        try {
            // What a larger total once had room for.
            long beyond = Math.max(1, kept) + 1;
            while (Files.deleteIfExists(numbered(beyond))) {
                beyond++;
            }
            for (long number = free; number > 0; number--) {
                Files.move(numbered(number - 1), numbered(number), StandardCopyOption.REPLACE_EXISTING);
            }
        } catch (IOException e) {
            if (!hasWarned) {
                hasWarned = true;
                LOG.warn("Cannot rotate the usage log {}, so it will outgrow its limit: {}", file, e.toString());
            }
        }
    }

    @Override
    public String getActiveFileName() {
        return file.toString();
    }

    private Path numbered(long number) {
        return number == 0 ? file : Path.of(file + "." + number);
    }
}
