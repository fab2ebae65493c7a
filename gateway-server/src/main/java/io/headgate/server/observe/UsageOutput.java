package io.headgate.server.observe;

import ch.qos.logback.core.Context;
import ch.qos.logback.core.ContextBase;
import ch.qos.logback.core.FileAppender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.EncoderBase;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.status.Status;
import ch.qos.logback.core.util.FileSize;
import io.headgate.core.config.StorageConfig;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The Logback appender behind the usage log. Logback reports a failed write only as a status message and then discards
 * output in silence for a while, so this turns the message into an exception; the owner opens a new output after one.
 * One thread owns it.
 */
final class UsageOutput implements AutoCloseable {
    private static final byte[] NOTHING = {};

    private final Context context = new ContextBase();
    private final OutputStreamAppender<byte[]> appender;
    private final @Nullable Path file;
    private @Nullable Object fileKey;
    private @Nullable Status error;

    /** Blocks for as long as opening does, which for a named pipe is until it has a reader. */
    UsageOutput(String location, StorageConfig storage) throws IOException {
        context.getStatusManager().add(status -> {
            if (status.getLevel() == Status.ERROR) {
                error = status;
            }
        });
        boolean toStdout = location.equals(StorageConfig.STDOUT);
        boolean torn = !toStdout && endsMidLine(Path.of(location));
        appender = toStdout ? stdout() : file(Path.of(location), storage);
        appender.setName("usage");
        appender.setContext(context);
        appender.setEncoder(new Verbatim());
        appender.start();
        file = toStdout ? null : Path.of(location);
        fileKey = keyOf(file);
        write(torn ? new byte[] {'\n'} : NOTHING);
    }

    /**
     * Whether the path now names another file or none, as after logrotate or rm. Logback would write on to the old one.
     */
    boolean hasMoved() {
        return !Objects.equals(fileKey, keyOf(file));
    }

    private static @Nullable Object keyOf(@Nullable Path file) {
        try {
            return file == null
                    ? null
                    : Files.readAttributes(file, BasicFileAttributes.class).fileKey();
        } catch (IOException gone) {
            return null;
        }
    }

    /** Closes this output when it fails. */
    void write(byte[] lines) throws IOException {
        if (error == null) {
            appender.doAppend(lines);
        }
        Status failure = error;
        if (failure != null) {
            close();
            throw new IOException(
                    failure.getThrowable() == null
                            ? failure.getMessage()
                            : failure.getThrowable().getMessage());
        }
    }

    @Override
    public void close() {
        appender.stop();
    }

    /** A crash or a full disk can leave half a line, which must not spoil the next one. */
    private static boolean endsMidLine(Path file) throws IOException {
        if (!Files.isRegularFile(file) || Files.size(file) == 0) {
            return false;
        }
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            in.seek(in.length() - 1);
            return in.read() != '\n';
        }
    }

    private OutputStreamAppender<byte[]> stdout() {
        OutputStreamAppender<byte[]> stdout = new OutputStreamAppender<>();
        stdout.setContext(context);
        stdout.setEncoder(new Verbatim());
        stdout.setOutputStream(new FileOutputStream(FileDescriptor.out) {
            @Override
            public void close() {
                // Stdout belongs to the process.
            }
        });
        return stdout;
    }

    private FileAppender<byte[]> file(Path file, StorageConfig storage) {
        // Rotating renames, which must not happen to a pipe, a device or a link such as /dev/stdout.
        if (Files.exists(file) && !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            FileAppender<byte[]> plain = new FileAppender<>();
            plain.setFile(file.toString());
            return plain;
        }
        RollingFileAppender<byte[]> rolling = new RollingFileAppender<>() {
            @Override
            public void rollover() {
                super.rollover();
                fileKey = keyOf(file);
            }
        };
        rolling.setFile(file.toString());

        NumberedFiles names = new NumberedFiles(file, storage.usageLogMaxTotalBytes() / storage.usageLogMaxFileBytes());
        names.start();
        rolling.setRollingPolicy(names);

        SizeBasedTriggeringPolicy<byte[]> size = new SizeBasedTriggeringPolicy<>();
        size.setContext(context);
        size.setMaxFileSize(new FileSize(storage.usageLogMaxFileBytes()));
        size.setCheckIncrement(ch.qos.logback.core.util.Duration.buildByMilliseconds(0));
        size.start();
        rolling.setTriggeringPolicy(size);
        return rolling;
    }

    private static final class Verbatim extends EncoderBase<byte[]> {
        @Override
        public byte[] headerBytes() {
            return NOTHING;
        }

        @Override
        public byte[] encode(byte[] lines) {
            return lines;
        }

        @Override
        public byte[] footerBytes() {
            return NOTHING;
        }
    }
}
