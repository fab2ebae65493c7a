package io.headgate.server.wire;

import io.headgate.core.config.ListenerConfig;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** TLS contexts. Each method reads files, and throws IllegalArgumentException, naming the file, if it cannot. */
public final class Tls {
    private Tls() {}

    /** Trusts the JDK's certificate authorities. */
    public static SslContext defaultClient() {
        return DefaultClient.CONTEXT;
    }

    public static SslContext client(String caFile) {
        return build("the CA file " + caFile, () -> checkingClient().trustManager(new File(caFile)));
    }

    /** Null for a listener without TLS. */
    public static @Nullable SslContext server(ListenerConfig listener) {
        ListenerConfig.Tls files = listener.tls();
        if (files == null) {
            return null;
        }
        return build(
                "the certificate " + files.certFile() + " with the key " + files.keyFile(),
                () -> SslContextBuilder.forServer(new File(files.certFile()), new File(files.keyFile())));
    }

    private static SslContextBuilder checkingClient() {
        return SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
    }

    private static SslContext build(String what, Supplier<SslContextBuilder> builder) {
        try {
            return builder.get().build();
        } catch (SSLException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "cannot use " + what + " (PEM is expected, and a key in PKCS#8): " + e.getMessage(), e);
        }
    }

    private static final class DefaultClient {
        static final SslContext CONTEXT = build("the JDK's trust store", Tls::checkingClient);
    }
}
