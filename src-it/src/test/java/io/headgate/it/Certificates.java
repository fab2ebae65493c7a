package io.headgate.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Assertions;

/** A certificate authority made for this run, and a certificate from it that names localhost and no address. */
public final class Certificates {
    static final String PASSWORD = "throwaway";

    private static Certificates made;

    final Path caFile;
    public final Path certFile;
    public final Path keyFile;
    /** The same certificate and key, as PKCS#12. */
    final Path keyStore;

    final X509TrustManager trustManager;
    /** Trusts this authority alone. */
    final SSLContext client = SSLContext.getInstance("TLS");

    /** An authority apart from the one that {@link #get} shares. */
    Certificates(Path folder) throws Exception {
        caFile = folder.resolve("ca.pem");
        certFile = folder.resolve("cert.pem");
        keyFile = folder.resolve("key.pem");
        keyStore = folder.resolve("localhost.p12");
        Files.createDirectories(folder);
        Files.deleteIfExists(keyStore);
        generate("-alias", "ca", "-dname", "CN=Test CA", "-ext", "bc:c");
        generate("-alias", "server", "-dname", "CN=localhost", "-ext", "san=dns:localhost", "-signer", "ca");

        KeyStore store = KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray());
        Certificate ca = store.getCertificate("ca");
        writePem(caFile, "CERTIFICATE", ca.getEncoded());
        writePem(certFile, "CERTIFICATE", store.getCertificate("server").getEncoded());
        writePem(
                keyFile,
                "PRIVATE KEY",
                store.getKey("server", PASSWORD.toCharArray()).getEncoded());
        store.deleteEntry("ca");
        try (OutputStream out = Files.newOutputStream(keyStore)) {
            store.store(out, PASSWORD.toCharArray());
        }

        store.deleteEntry("server");
        store.setCertificateEntry("ca", ca);
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        trustManager = (X509TrustManager) trust.getTrustManagers()[0];
        client.init(null, trust.getTrustManagers(), null);
    }

    public static synchronized Certificates get() {
        if (made == null) {
            made = Assertions.assertDoesNotThrow(
                    () -> new Certificates(Tools.root().resolve("src-it/target/certificates")));
        }
        return made;
    }

    private void generate(String... options) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-keystore",
                keyStore.toString(),
                "-storepass",
                PASSWORD));
        command.addAll(List.of(options));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
    }

    private static void writePem(Path file, String kind, byte[] der) throws IOException {
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        Files.writeString(file, "-----BEGIN " + kind + "-----\n" + text + "\n-----END " + kind + "-----\n");
    }

    SslContext server() throws SSLException {
        return SslContextBuilder.forServer(certFile.toFile(), keyFile.toFile()).build();
    }

    /** A listener's setting for the config. */
    String listenerSetting() {
        return "tls: {cert_file: '" + certFile + "', key_file: '" + keyFile + "'}";
    }

    /** A channel's setting for the config. */
    public String caSetting() {
        return "ca_file: '" + caFile + "'";
    }
}
