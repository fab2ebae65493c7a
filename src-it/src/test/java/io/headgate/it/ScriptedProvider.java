package io.headgate.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A loopback origin whose every byte, stall and close a test writes out by hand. */
public final class ScriptedProvider implements AutoCloseable {
    public static final String COMPLETION = """
            {"id":"c1","object":"chat.completion","created":1,"model":"m","choices":[{"index":0,"finish_reason":"stop",\
            "message":{"role":"assistant","content":"hello"}}],"usage":{"prompt_tokens":9,"completion_tokens":2}}""";

    public interface Script {
        void play(Call call) throws Exception;
    }

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final List<Call> calls = new CopyOnWriteArrayList<>();
    private final AtomicInteger running = new AtomicInteger();
    private final AtomicInteger peak = new AtomicInteger();
    private final AtomicInteger connections = new AtomicInteger();
    private volatile Script script = call -> call.json(200, COMPLETION);
    private volatile boolean recording = true;

    public ScriptedProvider() throws IOException {
        listener = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress());
        threads.submit(() -> {
            while (true) {
                Socket socket = listener.accept();
                connections.incrementAndGet();
                sockets.add(socket);
                threads.execute(() -> serve(socket));
            }
        });
    }

    private void serve(Socket socket) {
        try (RawHttp peer = new RawHttp(socket)) {
            for (RawHttp.Message request = peer.readRequest(); request != null; request = peer.readRequest()) {
                Call call = new Call(peer, request);
                if (recording) {
                    calls.add(call);
                }
                peak.accumulateAndGet(running.incrementAndGet(), Math::max);
                try {
                    script.play(call);
                } finally {
                    running.decrementAndGet();
                }
            }
        } catch (Exception e) {
            // The gateway or the script closed the connection, which is what many scripts are for.
        } finally {
            sockets.remove(socket);
        }
    }

    public void plays(Script next) {
        script = next;
    }

    /** For long runs, which would fill the memory. */
    public void stopRecording() {
        recording = false;
    }

    /** Without /v1. */
    public String url() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    public List<Call> calls() {
        return calls;
    }

    public Call lastCall() {
        return calls.get(calls.size() - 1);
    }

    public int running() {
        return running.get();
    }

    public int peakRunning() {
        return peak.get();
    }

    public int connectionsAccepted() {
        return connections.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** A chat chunk as a whole event. */
    public static String delta(String text) {
        return "data: {\"id\":\"c1\",\"object\":\"chat.completion.chunk\",\"created\":1,\"model\":\"m\",\"choices\":"
                + "[{\"index\":0,\"delta\":{\"content\":\"" + text + "\"},\"finish_reason\":null}]}\n\n";
    }

    /** A named event; {@code fields} follow its type. */
    public static String event(String type, String fields) {
        return "event: " + type + "\ndata: {\"type\":\"" + type + "\"" + (fields.isEmpty() ? "" : ",") + fields
                + "}\n\n";
    }

    /** One request, and the means to answer it. Headers are given as whole lines. */
    public static final class Call {
        public final RawHttp.Message request;
        public final RawHttp wire;
        public final long arrivalNanos = System.nanoTime();

        private Call(RawHttp wire, RawHttp.Message request) {
            this.wire = wire;
            this.request = request;
        }

        public void json(int status, String body, String... headers) throws IOException {
            reply(status, "application/json", body.getBytes(UTF_8), headers);
        }

        public void reply(int status, String type, byte[] body, String... headers) throws IOException {
            wire.write(head(status, type, "Content-Length: " + body.length, headers) + new String(body, ISO_8859_1));
        }

        public Call startStream(String... headers) throws IOException {
            wire.write(head(200, "text/event-stream", "Transfer-Encoding: chunked", headers));
            return this;
        }

        private static String head(int status, String type, String framing, String... headers) {
            return "HTTP/1.1 " + status + " X\r\nContent-Type: " + type + "\r\n" + framing + "\r\n"
                    + Stream.of(headers).map(line -> line + "\r\n").collect(Collectors.joining()) + "\r\n";
        }

        public Call send(String events) throws IOException {
            return send(events.getBytes(UTF_8));
        }

        public Call send(byte[] bytes) throws IOException {
            wire.write(Integer.toHexString(bytes.length) + "\r\n" + new String(bytes, ISO_8859_1) + "\r\n");
            return this;
        }

        public void endStream() throws IOException {
            wire.write("0\r\n\r\n");
        }

        /** Says nothing until the gateway closes the connection. */
        public void hang() throws IOException {
            wire.readToEnd();
        }
    }
}
