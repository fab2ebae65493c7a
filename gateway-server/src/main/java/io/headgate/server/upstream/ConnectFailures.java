package io.headgate.server.upstream;

import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.proxy.ProxyConnectException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;

/** Puts a failed connection into words that name the cause and no internal address. */
public final class ConnectFailures {
    private ConnectFailures() {}

    public static String describe(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) {
                return "its TLS certificate is not trusted or is for another host name";
            }
        }
        if (failure instanceof UnknownHostException) {
            return "its host name does not resolve";
        }
        if (failure instanceof ConnectTimeoutException) {
            return "no connection within the connect timeout";
        }
        if (failure instanceof ProxyConnectException) {
            return "the outbound proxy refused the tunnel";
        }
        if (failure instanceof SSLException) {
            return "the TLS handshake failed";
        }
        return failure instanceof ConnectException ? "the connection was refused" : "the connection failed";
    }
}
