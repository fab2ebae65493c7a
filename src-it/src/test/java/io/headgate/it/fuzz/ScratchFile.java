package io.headgate.it.fuzz;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** For readers that take a path. */
final class ScratchFile {
    private ScratchFile() {}

    static void holding(byte[] content, Consumer<Path> reader) {
        try {
            Path file = Files.createTempFile("headgate-fuzz", "");
            try {
                reader.accept(Files.write(file, content));
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
