package io.headgate.server.proxy;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.server.config.ConfigSource;
import io.headgate.server.request.MemoryBudget;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InternalErrorTest implements CallObserver {
    @Test
    void aBugCostsOneCallAndItsClientIsTold(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("channels.yaml"), """
                listen: 127.0.0.1:0
                channels: [{name: a, provider: openai, base_url: 'http://127.0.0.1:9/v1'}]
                """);
        Settings settings = new Settings(ConfigSource.of(file, Map.of()).load(), Map.of());
        MemoryBudget bodies = new MemoryBudget(1 << 20);
        ProxyServices broken = new ProxyServices(() -> settings, null, null, bodies, null, null, null, null, this);
        EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        try (HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            ProxyServer proxy = new ProxyServer(loops, broken);
            proxy.accept();
            HttpRequest request = HttpRequest.newBuilder(
                            URI.create("http://127.0.0.1:" + proxy.address().getPort() + "/v1/chat/completions"))
                    .timeout(Duration.ofMinutes(1))
                    .POST(HttpRequest.BodyPublishers.ofString("{\"model\":\"m\"}"))
                    .build();

            HttpResponse<String> reply = client.send(request, HttpResponse.BodyHandlers.ofString());

            assertThat(reply.statusCode()).isEqualTo(500);
            assertThat(reply.headers().firstValue("x-headgate-reason")).contains("internal_error");
            assertThat(bodies.usedBytes()).isZero();
        } finally {
            loops.shutdownGracefully(0, 1, SECONDS).await();
        }
    }

    @Override
    public void attemptEnded(AttemptRecord attempt) {}

    @Override
    public void callEnded(CallRecord call) {}
}
