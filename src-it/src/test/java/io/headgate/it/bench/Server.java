package io.headgate.it.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A program that the benchmark started, listening on loopback. Closing it stops it and its children. */
final class Server implements AutoCloseable {
    private static final Duration START_LIMIT = Duration.ofSeconds(90);

    private final Process process;
    private final int port;
    private final Thread stopOnExit = new Thread(this::stop);

    private Server(Process process, int port) {
        this.process = process;
        this.port = port;
        Runtime.getRuntime().addShutdownHook(stopOnExit);
    }

    /** Runs {@code program} in {@code dir}, with its output in a file there, and waits until it listens. */
    static Server start(ProcessBuilder program, Path dir, int port) throws IOException, InterruptedException {
        Path output = dir.resolve("output.log");
        program.directory(dir.toFile()).redirectErrorStream(true).redirectOutput(output.toFile());
        Server server = new Server(program.start(), port);
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        while (!server.listens()) {
            if (!server.process.isAlive() || System.nanoTime() > deadline) {
                server.close();
                String lastLine = new String(Files.readAllBytes(output), UTF_8)
                        .strip()
                        .lines()
                        .reduce("", (earlier, later) -> later);
                throw new IOException("it did not start. Its last words: " + lastLine);
            }
            Thread.sleep(100);
        }
        return server;
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** The program that an environment variable names, or else the one of this name on the PATH. */
    static String program(String variable, String name) {
        return System.getenv().getOrDefault(variable, name);
    }

    URI baseUrl() {
        return URI.create("http://127.0.0.1:" + port + "/v1");
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(stopOnExit);
        stop();
    }

    private boolean listens() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    private void stop() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }
}
