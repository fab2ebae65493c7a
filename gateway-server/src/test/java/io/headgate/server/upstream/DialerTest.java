package io.headgate.server.upstream;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DialerTest {
    @Test
    void aLoopThatFallsBehindDoesNotTimeAHealthyProviderOut() throws Exception {
        EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        try (ServerSocket provider = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            EventLoop loop = loops.next();
            Origin origin = new Origin(provider.getInetAddress().getHostAddress(), provider.getLocalPort(), null, null);

            Future<Channel> dialed = loop.submit(() -> {
                        // A backlog of other work stands before the connect.
                        IntStream.range(0, 200).forEach(task -> loop.execute(() -> {}));
                        Future<Channel> dialing =
                                new Dialer(loop, new Resolver()).dial(origin, SECONDS.toNanos(2), pipeline -> {});
                        Thread.sleep(2100);
                        return dialing;
                    })
                    .get();

            assertThat(dialed.await().cause()).isNull();
        } finally {
            loops.shutdownGracefully(0, 1, SECONDS).await();
        }
    }
}
