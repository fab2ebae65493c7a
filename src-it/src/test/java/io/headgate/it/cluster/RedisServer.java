package io.headgate.it.cluster;

import static io.headgate.it.GatewayProcess.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.it.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A redis-server of the test's own on a free loopback port, which keeps nothing on disk. */
final class RedisServer implements AutoCloseable {
    final int port;

    private final Path folder;
    private final List<String> command;
    private Process process;

    private RedisServer(Path folder, int port, String config, String... flags) throws IOException {
        this.folder = Files.createDirectories(folder.resolve("redis-" + port));
        this.port = port;
        Path file = Files.writeString(this.folder.resolve("redis.conf"), "bind 127.0.0.1\n" + config);
        command = Stream.concat(Stream.of(Tools.require("redis-server"), file).map(Path::toString), Stream.of(flags))
                .toList();
    }

    /** Not yet running. In {@code config}, $PORT is its port. */
    static RedisServer of(Path folder, String config) throws IOException {
        int port = Tools.freePort();
        String all = "port $PORT\nsave \"\"\nrepl-diskless-sync-delay 0\n" + config;
        return new RedisServer(folder, port, all.replace("$PORT", Integer.toString(port)));
    }

    /** Watches {@code master} under the name "main". */
    static RedisServer sentinel(Path folder, RedisServer master, String password) throws IOException {
        int port = Tools.freePort();
        String config = """
                port %d
                sentinel monitor main 127.0.0.1 %d 1
                sentinel auth-pass main %s
                sentinel down-after-milliseconds main 1000
                sentinel failover-timeout main 3000
                """.formatted(port, master.port, password);
        return new RedisServer(folder, port, config, "--sentinel");
    }

    /** Starts it, or starts it again with nothing in it. */
    RedisServer start() throws IOException {
        process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output.log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        until(() -> !process.isAlive() || output().matches("(?s).*(Ready to accept|\\+monitor).*"));
        assertThat(process.isAlive()).as(output()).isTrue();
        return this;
    }

    String output() throws IOException {
        return Files.readString(folder.resolve("output.log"));
    }

    String url() {
        return "redis://127.0.0.1:" + port;
    }

    /** Stops or continues the process; its sockets stay open. */
    void freeze(boolean frozen) throws IOException, InterruptedException {
        String kill = "kill -" + (frozen ? "STOP " : "CONT ") + process.pid();
        assertThat(new ProcessBuilder("sh", "-c", kill).start().waitFor()).isZero();
    }

    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }
}
