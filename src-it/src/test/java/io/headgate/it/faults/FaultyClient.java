package io.headgate.it.faults;

import static io.headgate.it.faults.FaultyProvider.chunk;

import io.headgate.it.Gzip;
import io.headgate.it.RawHttp;
import io.headgate.it.RawHttp.Message;
import java.io.IOException;
import java.util.SplittableRandom;

/** Makes one call after another, on one connection for as long as its habits let that live. One thread owns it. */
final class FaultyClient {
    private static final String CHUNKED = "Transfer-Encoding: chunked";

    private final int port;
    private final String key;
    private final CallBook book;
    private final SplittableRandom random;
    private RawHttp connection;

    FaultyClient(int port, String key, CallBook book, SplittableRandom random) {
        this.port = port;
        this.key = key;
        this.book = book;
        this.random = random;
    }

    void make(MarkedCall call) throws IOException, InterruptedException {
        String body = call.request();
        String whole = request(call, body);
        switch (call.habit()) {
            case PLAIN, SENDS_A_LARGE_BODY -> ask(call, whole);
            case GZIPS_ITS_BODY -> ask(call, request(call, Gzip.of(body), "Content-Encoding: gzip"));
            case HAS_A_WRONG_KEY -> ask(call, whole.replace(key, "wrong"));
            case SENDS_BROKEN_JSON -> ask(call, request(call, startOf(body)));
            case BREAKS_ITS_FRAMING -> ask(call, head(call, CHUNKED) + chunk(startOf(body)) + "no chunk size\r\n");
            case UPLOADS_SLOWLY -> {
                String start = startOf(body);
                send(head(call, CHUNKED), 10);
                send(chunk(start), 10);
                ask(call, chunk(body.substring(start.length())) + chunk(""));
            }
            case PIPELINES -> {
                // Whether the second request is answered depends on whether the first one was before it was read.
                ask(call, whole + "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
                leave();
            }
            case LEAVES_AND_REPEATS -> {
                String repeatable = request(call, body, "Idempotency-Key: " + call.mark());
                RawHttp impatient = RawHttp.connect(port).write(repeatable);
                send(repeatable, 10);
                impatient.close();
                book.arrived(call);
                ask(call, "");
            }
            case READS_SLOWLY -> {
                send(whole, 0);
                Message head = connection.readHead();
                Thread.sleep(random.nextInt(200, 800));
                conclude(call, head == null ? null : connection.readBody(head, true));
            }
            case HALF_CLOSES -> {
                send(whole, 5);
                connection.halfClose();
                book.arrived(call);
                book.judgeAnyPart(call, connection.readResponse());
                expectNoMore();
            }
            case LEAVES_IN_THE_HEAD -> sendAndLeave(call, startOf(head(call)), false);
            case LEAVES_IN_THE_BODY -> sendAndLeave(call, whole.substring(0, whole.length() - 9), true);
            case LEAVES_WHILE_WAITING -> sendAndLeave(call, whole, true);
            case LEAVES_IN_THE_REPLY, STOPS_READING -> {
                send(whole, 0);
                book.arrived(call);
                book.judgeAnyPart(call, connection.readHead());
                Thread.sleep(call.hasLargeReply() ? random.nextInt(200, 800) : 0);
                leave();
            }
        }
    }

    private void ask(MarkedCall call, String bytes) throws IOException, InterruptedException {
        send(bytes, 0);
        conclude(call, connection.readResponse());
    }

    private void conclude(MarkedCall call, Message reply) throws IOException, InterruptedException {
        book.arrived(call);
        book.judge(call, reply);
        if (reply == null || !reply.whole() || reply.header("connection") != null) {
            leave();
        }
        if (reply != null && reply.status() == 503) {
            Thread.sleep(50); // Or refusals, being quick, would use up most of the calls.
        }
    }

    private void sendAndLeave(MarkedCall call, String bytes, boolean hasHead) throws IOException, InterruptedException {
        send(bytes, random.nextBoolean() ? 0 : 30);
        boolean reset = leave();
        if (hasHead && !reset) {
            book.arrived(call);
        } else {
            book.mayHaveArrived(call); // A reset can overtake the bytes before it.
        }
    }

    private void send(String bytes, int longestPauseMillis) throws IOException, InterruptedException {
        if (connection == null) {
            connection = RawHttp.connect(port);
        }
        connection.write(bytes);
        if (longestPauseMillis > 0) {
            Thread.sleep(random.nextInt(longestPauseMillis));
        }
    }

    /** Returns whether it was with a reset. */
    private boolean leave() throws IOException {
        boolean reset = random.nextBoolean();
        if (connection != null && reset) {
            connection.reset();
        } else if (connection != null) {
            connection.close();
        }
        connection = null;
        return reset;
    }

    void finish() throws IOException {
        if (connection != null) {
            connection.halfClose();
            expectNoMore();
        }
    }

    /** A second answer shows here, or else as the wrong reply to the connection's next call. */
    private void expectNoMore() throws IOException {
        try (RawHttp last = connection) {
            connection = null;
            if (!last.readToEnd().isEmpty()) {
                throw new IOException("bytes followed the last answer");
            }
        }
    }

    private String startOf(String text) {
        return text.substring(0, random.nextInt(1, text.length() - 1));
    }

    private String request(MarkedCall call, String body, String... headers) {
        return head(call, headers).replace("Host:", "Content-Length: " + body.length() + "\r\nHost:") + body;
    }

    private String head(MarkedCall call, String... headers) {
        return "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + key
                + "\r\ntraceparent: " + call.traceparent() + (headers.length == 0 ? "" : "\r\n")
                + String.join("\r\n", headers) + "\r\n\r\n";
    }
}
