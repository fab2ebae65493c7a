package io.headgate.server.wire;

import io.headgate.core.config.ListenerConfig;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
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
                () -> serving(new File(files.certFile()), new File(files.keyFile())));
    }

    private static SslContextBuilder serving(File certFile, File keyFile) {
        SslContextBuilder builder = SslContextBuilder.forServer(certFile, keyFile);
        if (!Pem.isPair(certFile, keyFile)) {
            throw new IllegalArgumentException("the key is not the one that the first certificate was made for");
        }
        return builder;
    }

    private static SslContextBuilder checkingClient() {
        return SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
    }

    private static SslContext build(String what, Supplier<SslContextBuilder> builder) {
        try {
            return builder.get().build();
        } catch (SSLException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "cannot use " + what + ": " + e.getMessage()
                            + " (files are PEM, and a key is RSA or EC, as `openssl pkcs8 -topk8 -nocrypt` writes it)",
                    e);
        }
    }

    /** A subclass only to reach Netty's readers. */
    private abstract static class Pem extends SslContext {
        /** Netty takes any key, and with a wrong one every handshake fails. */
        static boolean isPair(File certFile, File keyFile) {
            try {
                PrivateKey key = toPrivateKey(keyFile, null);
                Signature signature =
                        Signature.getInstance("SHA256with" + key.getAlgorithm().replace("EC", "ECDSA"));
                signature.initSign(key);
                byte[] signed = signature.sign();
                signature.initVerify(toX509Certificates(certFile)[0].getPublicKey());
                return signature.verify(signed);
            } catch (GeneralSecurityException | IOException e) {
                return false;
            }
        }
    }

    private static final class DefaultClient {
        static final SslContext CONTEXT = build("the JDK's trust store", Tls::checkingClient);
    }
}
