package io.headgate.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.admin.traffic.CallJson;
import io.headgate.core.config.ListenerConfig;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real admin server on a free loopback port, in front of a {@link FakeGateway}. */
final class AdminPort implements AfterEachCallback {
    static final ListenerConfig ANY_PORT = new ListenerConfig("127.0.0.1", 0, null);
    private static final JsonMapper JSON = new JsonMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final FakeGateway gateway = new FakeGateway();
    final Monitoring monitoring = new Monitoring(gateway);
    final AdminServer server = AdminServer.start(ANY_PORT, () -> null, gateway, monitoring);

    void call(Consumer<TestCall> change) {
        TestCall call = new TestCall();
        change.accept(call);
        call.attempts.forEach(monitoring::attemptEnded);
        monitoring.callEnded(
                call.build(), CallJson.line(call.build(), gateway.config().prices()));
    }

    HttpResponse<String> get(String path, String... headers) {
        return send("GET", path, headers).join();
    }

    HttpResponse<String> post(String path, String... headers) {
        return send("POST", path, headers).join();
    }

    CompletableFuture<HttpResponse<String>> send(String method, String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + server.address().getPort() + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .timeout(Duration.ofSeconds(60));
        if (headers.length > 0) {
            request.headers(headers);
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    JsonNode json(String path) {
        return json(get(path));
    }

    static JsonNode json(HttpResponse<String> response) {
        return JSON.readTree(response.body());
    }

    /** Each series on /metrics, written as it is there but for the comma that ends its labels. */
    Map<String, Double> metrics() {
        return get("/metrics")
                .body()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')).replace(",}", "}"),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
    }

    Socket connect() throws IOException {
        Socket socket =
                new Socket(server.address().getAddress(), server.address().getPort());
        socket.setSoTimeout(60_000);
        return socket;
    }

    /** Sends the bytes as they are, and reads until the server closes. */
    String exchange(String requests) throws IOException {
        try (Socket socket = connect()) {
            socket.getOutputStream().write(requests.getBytes(ISO_8859_1));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        server.close();
        monitoring.close();
    }
}
