package io.headgate.it;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** Finds the outside programs that some tests need. */
public final class Tools {
    /** Below the ports that the system hands out, so that no other socket takes one before its server starts. */
    private static final int FIRST_PORT = 20_000;

    private static final int PORTS = 12_000;

    private static int lastPort = new Random().nextInt(PORTS);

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

    /** A free loopback port, never the same one twice. */
    public static synchronized int freePort() {
        for (int tries = 0; tries < PORTS; tries++) {
            lastPort = (lastPort + 1) % PORTS;
            try (ServerSocket socket = new ServerSocket(FIRST_PORT + lastPort, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // Try the next.
            }
        }
        throw new AssertionError("no port is free");
    }
}
