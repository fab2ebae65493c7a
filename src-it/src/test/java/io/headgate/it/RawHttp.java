package io.headgate.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One end of an HTTP/1.1 connection with nothing in between, for the cases that client libraries hide or refuse. */
public final class RawHttp implements AutoCloseable {
    /**
     * A request or response. Its body's bytes are held as ISO 8859-1.
     *
     * @param whole false when the connection ended before the body did
     */
    public record Message(String firstLine, Map<String, String> headers, String rawBody, boolean whole) {
        public int status() {
            return Integer.parseInt(firstLine.substring(9, 12));
        }

        public String header(String lowerCaseName) {
            return headers.get(lowerCaseName);
        }

        public String body() {
            return new String(rawBody.getBytes(ISO_8859_1), UTF_8);
        }
    }

    private final Socket socket;
    private final InputStream in;

    public RawHttp(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout((int) GatewayProcess.PATIENCE.toMillis());
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    public static RawHttp connect(int port) throws IOException {
        return new RawHttp(new Socket(InetAddress.getLoopbackAddress(), port));
    }

    /** A whole POST, ready to write. Headers are given as whole lines. */
    public static String post(String path, String json, String... headers) {
        String body = new String(json.getBytes(UTF_8), ISO_8859_1);
        return "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + body.length() + "\r\n"
                + Stream.of(headers).map(line -> line + "\r\n").collect(Collectors.joining()) + "\r\n" + body;
    }

    /** Each character is one byte. */
    public RawHttp write(String bytes) throws IOException {
        socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
        return this;
    }

    /** Null when the peer closed instead. */
    public Message readRequest() throws IOException {
        Message head = readHead();
        Message request = head == null ? null : readBody(head, false);
        return request != null && request.whole() ? request : null;
    }

    /** Null when the peer closed instead. */
    public Message readResponse() throws IOException {
        Message head = readHead();
        return head == null ? null : readBody(head, true);
    }

    public Message readHead() throws IOException {
        String firstLine = readLine();
        Map<String, String> headers = new LinkedHashMap<>();
        for (String line = readLine(); line != null; line = readLine()) {
            if (line.isEmpty()) {
                return new Message(firstLine, headers, "", false);
            }
            String[] parts = line.split(":", 2);
            headers.merge(parts[0].toLowerCase(Locale.ROOT), parts[1].strip(), (first, next) -> first + "," + next);
        }
        return null;
    }

    public Message readBody(Message head, boolean response) throws IOException {
        StringBuilder body = new StringBuilder();
        boolean whole = true;
        if (head.header("transfer-encoding") != null) {
            String chunk = readChunk();
            for (; chunk != null && !chunk.isEmpty(); chunk = readChunk()) {
                body.append(chunk);
            }
            whole = chunk != null;
        } else if (head.header("content-length") != null) {
            int length = Integer.parseInt(head.header("content-length"));
            whole = body.append(new String(in.readNBytes(length), ISO_8859_1)).length() == length;
        } else if (response) {
            body.append(readToEnd());
        }
        return new Message(head.firstLine(), head.headers(), body.toString(), whole);
    }

    /** Empty for the last chunk, and null when the connection ended. */
    public String readChunk() throws IOException {
        String size = readLine();
        if (size == null) {
            return null;
        }
        String chunk = new String(in.readNBytes(Integer.parseInt(size, 16)), ISO_8859_1);
        return readLine() == null ? null : chunk;
    }

    public String readToEnd() throws IOException {
        return new String(in.readAllBytes(), ISO_8859_1);
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c >= 0; c = in.read()) {
            if (c == '\n') {
                return line.substring(0, line.length() - 1);
            }
            line.append((char) c);
        }
        return null;
    }

    public void halfClose() throws IOException {
        socket.shutdownOutput();
    }

    public void reset() throws IOException {
        socket.setSoLinger(true, 0);
        socket.close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
