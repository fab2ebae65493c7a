package io.headgate.server.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the files of one load and remembers how each looked. It does not change once that load has ended. */
final class InputFiles {
    static final int MAX_BYTES = 32 << 20;

    private final Map<Path, Stamp> stamps = new HashMap<>();
    private String document = "";

    /** Links are followed, so the identity changes on a rename over the file and on a swap of any link to it. */
    record Stamp(@Nullable Object identity, @Nullable FileTime modified, long size, boolean readable) {
        static Stamp of(Path file) {
            try {
                BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
                return new Stamp(seen.fileKey(), seen.lastModifiedTime(), seen.size(), Files.isReadable(file));
            } catch (IOException missing) {
                return new Stamp(null, null, 0, false);
            }
        }
    }

    String readDocument(Path file) throws IOException {
        document = read(file);
        return document;
    }

    String read(Path file) throws IOException {
        // Stamped first, so that a write during the read still shows as a change.
        Stamp stamp = stamps.computeIfAbsent(file, Stamp::of);
        if (stamp.size() > MAX_BYTES) {
            throw new IOException("it is larger than " + (MAX_BYTES >> 20) + " MB");
        }
        try (InputStream bytes = Files.newInputStream(file)) {
            StringWriter text = new StringWriter();
            new UnicodeReader(bytes).transferTo(text);
            return text.toString();
        }
    }

    /** The config file's own text; empty if there is none. */
    String document() {
        return document;
    }

    Map<Path, Stamp> stampsWhenRead() {
        return stamps;
    }

    Map<Path, Stamp> stampsNow() {
        Map<Path, Stamp> now = new HashMap<>();
        stamps.keySet().forEach(file -> now.put(file, Stamp.of(file)));
        return now;
    }

    /** Why a read failed, without the path, which may be a key typed into the wrong setting. */
    static String explain(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "there is no such file";
        }
        if (failure instanceof AccessDeniedException) {
            return "this user has no permission to read it";
        }
        if (failure instanceof FileSystemException system) {
            return String.valueOf(system.getReason());
        }
        return failure instanceof CharacterCodingException
                ? "it is not UTF-8 text; save it as UTF-8"
                : String.valueOf(failure.getMessage());
    }
}
