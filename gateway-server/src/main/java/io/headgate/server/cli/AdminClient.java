package io.headgate.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.server.observe.PlainText;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls a running gateway's admin API. It uses HttpURLConnection, which starts far quicker than HttpClient. */
final class AdminClient {
    private static final int CONNECT_TIMEOUT_MILLIS = 5_000;

    private record Answer(int status, String body) {}

    private final URI address;
    private final @Nullable String token;
    private final @Nullable Path caFile;

    AdminClient(URI address, @Nullable String token, @Nullable Path caFile) {
        this.address = address;
        this.token = token;
        this.caFile = caFile;
    }

    static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** Throws with a message for the operator unless the gateway answers with success. */
    JsonNode call(String method, String target, Duration patience) throws IOException {
        Answer answer = exchange(method, target, patience);
        if (answer.status() == HttpURLConnection.HTTP_UNAUTHORIZED) {
            String problem = token == null ? " asks for the admin token." : " refused the admin token.";
            throw new IOException(address + problem + " Set HEADGATE_ADMIN_TOKEN, or give --token or --config.");
        }
        String notOurs = address + " is not a Headgate admin port.";
        try {
            JsonNode reply = new JsonMapper().readTree(answer.body());
            // Only the proxy port's errors have a code.
            if (!reply.isObject() || reply.path("error").has("code")) {
                throw new IOException(notOurs);
            }
            if (answer.status() >= 300) {
                throw new IOException(PlainText.of(reply.at("/error/message").asString(notOurs)));
            }
            return reply;
        } catch (JacksonException e) {
            throw new IOException(notOurs, e);
        }
    }

    private Answer exchange(String method, String target, Duration patience) throws IOException {
        HttpURLConnection connection = open(target);
        connection.setRequestMethod(method);
        connection.setReadTimeout((int) patience.toMillis());
        try {
            int status = connection.getResponseCode();
            InputStream body = status < 400 ? connection.getInputStream() : connection.getErrorStream();
            return new Answer(status, body == null ? "" : new String(body.readAllBytes(), UTF_8));
        } catch (SSLException e) {
            throw new IOException(
                    "TLS to " + address + " failed: " + e.getMessage()
                            + ". Give --admin a name that is in the certificate, and --ca-file if it is a private one.",
                    e);
        } catch (IOException e) {
            String cause = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
            throw new IOException(
                    "Cannot reach the admin API at " + address + ": " + cause
                            + ". Is the gateway running? Give its admin address with --admin or --config.",
                    e);
        }
    }

    private HttpURLConnection open(String target) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(address + target).toURL().openConnection();
        connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
        connection.setInstanceFollowRedirects(false);
        if (token != null) {
            connection.setRequestProperty("Authorization", "Bearer " + token);
        }
        if (caFile != null && connection instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(trusting(caFile).getSocketFactory());
        }
        return connection;
    }

    private static SSLContext trusting(Path caFile) throws IOException {
        try {
            SslContextBuilder builder =
                    SslContextBuilder.forClient().sslProvider(SslProvider.JDK).trustManager(caFile.toFile());
            return ((JdkSslContext) builder.build()).context();
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException("Cannot read certificates from " + caFile + ": " + e.getMessage(), e);
        }
    }
}
