package io.headgate.server.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.server.config.ConfigSource;
import io.headgate.server.request.MemoryBudget;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One event loop, and inspectors that work only when the test says so. */
class LargeBodyInspectionTest implements CallObserver {
    private final BlockingQueue<Runnable> inspections = new LinkedBlockingQueue<>(1);
    private final CountDownLatch bothEnded = new CountDownLatch(2);

    @Test
    void aLargeBodyIsInspectedOffTheEventLoopAndLetGoIfItsClientHasLeft(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("channels.yaml"), """
                listen: 127.0.0.1:0
                channels: [{name: a, provider: openai, base_url: 'http://127.0.0.1:9/v1'}]
                """);
        Settings settings = new Settings(ConfigSource.of(file, Map.of()).load(), Map.of());
        MemoryBudget bodies = new MemoryBudget(64 << 20);
        ProxyServices services =
                new ProxyServices(() -> settings, null, null, bodies, null, null, null, inspections::add, this);
        EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        try {
            ProxyServer proxy = new ProxyServer(loop, services);
            proxy.accept();

            Runnable inspection;
            try (Socket _ = post(proxy, "{\"model\":\"m\",\"input\":\"" + "word ".repeat(1 << 20) + "\"}")) {
                inspection = inspections.poll(1, MINUTES);
                assertThat(inspection).isNotNull();
                try (Socket small = post(proxy, "{\"model\":")) {
                    assertThat(small.getInputStream().readNBytes(12))
                            .asString(US_ASCII)
                            .isEqualTo("HTTP/1.1 400");
                }
            }
            assertThat(bothEnded.await(1, MINUTES)).isTrue();
            inspection.run();

            assertThat(loop.submit(bodies::usedBytes).get()).isZero();
        } finally {
            loop.shutdownGracefully(0, 1, SECONDS).await();
        }
    }

    private static Socket post(ProxyServer proxy, String body) throws IOException {
        Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), proxy.address().getPort());
        socket.setSoTimeout(60_000);
        String head = "POST /v1/responses HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n";
        socket.getOutputStream()
                .write((head + "Content-Length: " + body.length() + "\r\n\r\n" + body).getBytes(US_ASCII));
        return socket;
    }

    @Override
    public void attemptEnded(AttemptRecord attempt) {}

    @Override
    public void callEnded(CallRecord call) {
        bothEnded.countDown();
    }
}
