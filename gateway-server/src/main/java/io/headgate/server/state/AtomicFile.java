package io.headgate.server.state;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Replaces a file in one step, so that a crash leaves the old contents or the new. */
public final class AtomicFile {
    /** Writes the new contents to {@code draft}, which may hold what an earlier crash left. */
    public interface Writer {
        void write(Path draft) throws IOException;
    }

    private AtomicFile() {}

    /** Makes the file's folder if it is missing. One thread at a time may replace a file. */
    public static void replace(Path file, Writer writer) throws IOException {
        Files.createDirectories(file.getParent());
        Path draft = file.resolveSibling(file.getFileName() + ".tmp");
        writer.write(draft);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
