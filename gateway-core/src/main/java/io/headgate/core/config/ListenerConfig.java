package io.headgate.core.config;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An address to listen on. Port 0 takes any free port. */
public record ListenerConfig(
        String host, int port, @Nullable Tls tls) {
    public static final ListenerConfig PROXY_DEFAULT = new ListenerConfig("127.0.0.1", 8080, null);
    public static final ListenerConfig ADMIN_DEFAULT = new ListenerConfig("127.0.0.1", 8081, null);

    private static final Pattern LOOPBACK =
            Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[?(::1|0:0:0:0:0:0:0:1)]?", Pattern.CASE_INSENSITIVE);

    /** PEM files: the certificate chain and its private key. */
    public record Tls(String certFile, String keyFile) {}

    /** Whether a host name or address literal can only mean this machine. */
    public static boolean isLoopback(String host) {
        return LOOPBACK.matcher(host).matches();
    }
}
