package io.headgate.server.upstream;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import io.headgate.core.provider.Failure;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The listener is a client that backs up after every read. */
class CompressedReplyTest implements ResponseListener {
    private static final int LARGE_BYTES = 4 << 20;
    private static final Origin ORIGIN = new Origin("127.0.0.1", 9, null, null);

    private final EmbeddedChannel channel = new EmbeddedChannel();
    private final Resolver resolver = new Resolver();
    private final ConnectionPool pool = new ConnectionPool(channel.eventLoop(), resolver, new AtomicInteger());
    private final ProviderConnection connection;
    private final List<String> endings = new ArrayList<>();
    private int receivedBytes;
    private boolean backsUp = true;
    private boolean throwsOnContent;

    CompressedReplyTest() {
        ProviderConnection.install(channel.pipeline(), pool, ORIGIN);
        connection = channel.pipeline().get(ProviderConnection.class);
        connection.send(Unpooled.buffer().writeByte('?'), Unpooled.EMPTY_BUFFER, this);
    }

    @AfterEach
    void close() {
        channel.finishAndReleaseAll();
        resolver.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd"})
    void isInflatedOnlyAsTheClientTakesIt(String encoding) throws IOException {
        byte[] body = encoding.equals("gzip") ? gzip(LARGE_BYTES) : Zstd.compress(new byte[LARGE_BYTES]);
        ByteBuf read = reply(encoding, body.length, body);
        channel.writeInbound(read);
        channel.runPendingTasks();
        assertThat(receivedBytes).isBetween(1, 128 << 10);
        assertThat(pool.takeIdle(ORIGIN)).isNull();

        takeAll();
        assertThat(receivedBytes).isEqualTo(LARGE_BYTES);
        assertThat(endings).containsExactly("whole");
        assertThat(pool.takeIdle(ORIGIN)).isSameAs(connection);
        assertThat(channel.config().isAutoRead()).isTrue();
        assertThat(read.refCnt()).isZero();
    }

    @Test
    void nothingMoreIsReadWhileSomeIsLeftToInflate() throws IOException {
        byte[] body = gzip(LARGE_BYTES);
        ByteBuf read = reply("gzip", body.length + 1, body);
        channel.writeInbound(read);
        connection.resume();
        assertThat(channel.config().isAutoRead()).isFalse();

        connection.close();
        assertThat(read.refCnt()).isZero();
        assertThat(endings).isEmpty();
    }

    /** Otherwise a close or a stray reply would lie unread in the socket until the next caller had it. */
    @Test
    void itsConnectionIsWatchedOnceAllOfItHasArrived() throws IOException {
        byte[] body = gzip(LARGE_BYTES);
        channel.writeInbound(reply("gzip", body.length, body));
        assertThat(channel.config().isAutoRead()).isTrue();

        backsUp = false;
        connection.resume();
        for (int turn = 0; turn < 10_000 && endings.isEmpty(); turn++) {
            channel.pipeline().fireChannelReadComplete();
            assertThat(channel.config().isAutoRead()).isTrue();
        }
        assertThat(endings).containsExactly("whole");
    }

    @Test
    void anyErrorInALaterTurnBreaksIt() throws IOException {
        byte[] body = gzip(LARGE_BYTES);
        channel.writeInbound(reply("gzip", body.length, body));
        throwsOnContent = true;
        takeAll();
        assertThat(endings).containsExactly("its reply could not be decoded");
        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void outlivesItsConnection() throws IOException {
        byte[] body = gzip(LARGE_BYTES);
        channel.writeInbound(reply("gzip", body.length, body));
        channel.pipeline().fireChannelInactive();
        takeAll();
        assertThat(receivedBytes).isEqualTo(LARGE_BYTES);
        assertThat(endings).containsExactly("whole");
    }

    @Test
    void breaksOnlyAfterAllThatCameBeforeTheBreak() throws IOException {
        byte[] body = gzip(LARGE_BYTES);
        channel.writeInbound(reply("gzip", body.length + 1, body));
        channel.pipeline().fireExceptionCaught(new IOException());
        takeAll();
        assertThat(receivedBytes).isEqualTo(LARGE_BYTES);
        assertThat(endings).containsExactly("the connection was reset");
    }

    @Test
    void aSecondReplyIsNeverPartOfItAndEndsTheConnection() throws IOException {
        byte[] body = gzip(LARGE_BYTES);
        channel.writeInbound(reply("gzip", body.length, body), reply("gzip", body.length, body));
        takeAll();
        assertThat(receivedBytes).isEqualTo(LARGE_BYTES);
        assertThat(endings).containsExactly("whole");
        assertThat(channel.isOpen()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "zstd"})
    void isBrokenWhenItsCodingEndsEarly(String encoding) throws IOException {
        byte[] body = encoding.equals("gzip") ? gzip(100) : Zstd.compress(new byte[100]);
        channel.writeInbound(reply(encoding, body.length - 1, Arrays.copyOf(body, body.length - 1)));
        takeAll();
        assertThat(endings).containsExactly("its reply could not be decoded");
    }

    @Test
    void mayBeEmpty() {
        channel.writeInbound(reply("gzip", 0, new byte[0]));
        assertThat(endings).containsExactly("whole");
    }

    private void takeAll() {
        for (int turn = 0; turn < 10_000 && endings.isEmpty(); turn++) {
            connection.resume();
            channel.runPendingTasks();
        }
    }

    private static ByteBuf reply(String encoding, int declaredBytes, byte[] body) {
        String head = "HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\nContent-Length: %d\r\n\r\n";
        return Unpooled.copiedBuffer(head.formatted(encoding, declaredBytes).getBytes(US_ASCII), body);
    }

    private static byte[] gzip(int zeros) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(new byte[zeros]);
        }
        return bytes.toByteArray();
    }

    @Override
    public void onHead(HttpResponse head) {}

    @Override
    public void onContent(ByteBuf content) {
        if (throwsOnContent) {
            throw new IllegalStateException();
        }
        receivedBytes += content.readableBytes();
    }

    @Override
    public void onReadComplete() {
        if (backsUp) {
            connection.pause();
        }
    }

    @Override
    public void onEnd() {
        endings.add("whole");
    }

    @Override
    public void onBroken(Failure.Kind kind, String cause) {
        endings.add(cause);
    }

    @Override
    public void onTimeout() {
        endings.add("timeout");
    }
}
