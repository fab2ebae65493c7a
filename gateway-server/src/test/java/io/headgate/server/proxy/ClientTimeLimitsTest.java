package io.headgate.server.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.call.AttemptRecord;
import io.headgate.core.call.CallRecord;
import io.headgate.server.config.ConfigSource;
import io.headgate.server.request.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The clock stands still unless a test moves it. */
class ClientTimeLimitsTest implements CallObserver {
    private static final String HEALTH_CHECK = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
    private static final String UPLOAD =
            "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n";

    private final EmbeddedChannel channel = new EmbeddedChannel();
    private final MemoryBudget bodies = new MemoryBudget(32 << 20);
    private boolean outputEnded;

    @BeforeEach
    void connect(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(
                folder.resolve("channels.yaml"),
                "channels: [{name: a, provider: openai, base_url: 'http://127.0.0.1:9/v1'}]");
        Settings settings = new Settings(ConfigSource.of(file, Map.of()).load(), Map.of());
        ProxyServices services = new ProxyServices(() -> settings, null, null, bodies, null, null, null, null, this);
        channel.freezeTime();
        ClientConnection connection = new ClientConnection(
                channel, () -> outputEnded = true, new FrontDoor(services, null, () -> false), this, false);
        channel.pipeline().addLast(new RequestDecoder(connection::requestStarted), connection);
    }

    @AfterEach
    void noBodyIsLeftBehind() {
        channel.finishAndReleaseAll();
        assertThat(bodies.usedBytes()).isZero();
    }

    @Test
    void aSilentConnectionIsClosedAfter30Seconds() {
        assertClosesAfter(30);
        assertThat(received()).isEmpty();
    }

    @Test
    void headersHave30SecondsHoweverTheyTrickle() {
        send(HEALTH_CHECK);
        received();
        pass(100);
        send("GET /healthz HTTP/1.1\r\n");
        pass(20);
        send("Host: localhost\r\n");
        assertClosesAfter(10);
        assertThat(received()).isEmpty();
    }

    @Test
    void aBodyThatStopsFor60SecondsGets408() {
        send(UPLOAD);
        pass(30);
        send(" ".repeat(1 << 20));
        pass(59);
        assertThat(received()).isEmpty();
        assertThat(outputEnded).isFalse();
        pass(1);
        assertThat(received()).startsWith("HTTP/1.1 408").contains("body_timeout");
        assertThat(outputEnded).isTrue();
        assertClosesAfter(5);
    }

    @Test
    void aBodyAtEightKilobytesASecondMayGoOn() {
        send(UPLOAD);
        upload(8 << 10, 600);
        assertThat(received()).isEmpty();
    }

    @Test
    void aBodyAtHalfThatRateGets408OnceItIsAMinuteBehind() {
        send(UPLOAD);
        upload(4 << 10, 118);
        assertThat(received()).isEmpty();
        upload(4 << 10, 3);
        assertThat(received()).startsWith("HTTP/1.1 408").contains("body_timeout");
    }

    @Test
    void aClientHas60SecondsEachTimeToTakeWhatIsBuffered() {
        send(HEALTH_CHECK);
        bufferUnsentBytes();
        pass(59);
        channel.flush();
        pass(100);
        bufferUnsentBytes();
        assertClosesAfter(60);
    }

    @Test
    void anIdleConnectionIsClosedAfter620Seconds() {
        send(HEALTH_CHECK);
        assertThat(received()).startsWith("HTTP/1.1 200");
        assertClosesAfter(620);
    }

    private void send(String bytes) {
        channel.writeInbound(Unpooled.wrappedBuffer(bytes.getBytes(ISO_8859_1)));
    }

    private void upload(int bytesASecond, int seconds) {
        for (int second = 0; second < seconds; second++) {
            send(" ".repeat(bytesASecond));
            pass(1);
        }
    }

    private void bufferUnsentBytes() {
        channel.write(Unpooled.wrappedBuffer(new byte[1 << 20]));
    }

    private void pass(int seconds) {
        channel.advanceTimeBy(seconds, SECONDS);
        channel.runPendingTasks();
    }

    private void assertClosesAfter(int seconds) {
        pass(seconds - 1);
        assertThat(channel.isOpen()).isTrue();
        pass(1);
        assertThat(channel.isOpen()).isFalse();
    }

    private String received() {
        channel.runPendingTasks();
        StringBuilder text = new StringBuilder();
        for (ByteBuf bytes; (bytes = channel.readOutbound()) != null; bytes.release()) {
            text.append(bytes.toString(ISO_8859_1));
        }
        return text.toString();
    }

    @Override
    public void attemptEnded(AttemptRecord attempt) {}

    @Override
    public void callEnded(CallRecord call) {}
}
