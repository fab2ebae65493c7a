package io.headgate.it.leaks;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * The number of Netty buffers that another JVM has not released. Netty itself reports a leak only after a garbage
 * collection, which a short run never has. This count is kept by an agent in a mapped file, so it is exact even after
 * that JVM has halted.
 */
public final class OpenBuffers {
    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** Set in the JVM that is being watched. */
    private static ByteBuffer mapped;

    private final Path count;
    private final Path agent;

    /** Starts a count of zero in {@code folder}. */
    public OpenBuffers(Path folder) throws IOException {
        count = Files.write(folder.resolve("open-buffers"), new byte[Long.BYTES]);
        agent = folder.resolve("open-buffers.jar");
        URL classes = OpenBuffers.class.getProtectionDomain().getCodeSource().getLocation();
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.put(Attributes.Name.CLASS_PATH, classes.toString());
        attributes.putValue("Premain-Class", OpenBuffers.class.getName());
        new JarOutputStream(Files.newOutputStream(agent), manifest).close();
    }

    public String jvmOption() {
        return "-javaagent:" + agent + "=" + count;
    }

    public long count() {
        try {
            return ByteBuffer.wrap(Files.readAllBytes(count)).getLong();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void premain(String countFile) throws IOException {
        try (FileChannel file = FileChannel.open(Path.of(countFile), READ, WRITE)) {
            mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES);
        }
        System.setProperty("io.netty.customResourceLeakDetector", CountingLeakDetector.class.getName());
    }

    static void add(long change) {
        LONGS.getAndAdd(mapped, 0, change);
    }
}
