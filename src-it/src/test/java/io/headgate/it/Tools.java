package io.headgate.it;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the outside programs that some tests need. */
public final class Tools {
    private Tools() {}

    /** The program's path. Without it the test is skipped, or fails if HEADGATE_REQUIRE_TOOLS is set, as in CI. */
    public static Path require(String name) {
        Optional<Path> found = Stream.of(
                        (System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        if (found.isEmpty() && System.getenv("HEADGATE_REQUIRE_TOOLS") != null) {
            throw new AssertionError(name + " is not installed");
        }
        return found.orElseGet(() -> abort(name + " is not installed"));
    }

    /** The checkout's top folder. */
    public static Path root() {
        return Path.of(System.getProperty("headgate.root"));
    }

    /** A loopback port that was free a moment ago. */
    public static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
