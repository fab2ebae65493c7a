package io.headgate.admin;

import io.headgate.core.config.ListenerConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps web pages away from a loopback listener that asks for no credential. A page on another site can reach such a
 * listener through the operator's browser in two ways: directly, which shows in Origin, or by pointing a name of its
 * own at 127.0.0.1 (DNS rebinding), which shows in Host.
 */
public final class BrowserGuard {
    private BrowserGuard() {}

    /** Takes the request's Host and Origin headers. */
    public static boolean allows(@Nullable String host, @Nullable String origin, List<String> allowedOrigins) {
        if (host != null && !namesLoopback(host)) {
            return false;
        }
        return origin == null
                || isListed(origin, allowedOrigins)
                || (host != null
                        && (origin.equalsIgnoreCase("http://" + host) || origin.equalsIgnoreCase("https://" + host)));
    }

    public static boolean isListed(String origin, List<String> allowedOrigins) {
        return allowedOrigins.contains(origin) || allowedOrigins.contains("*");
    }

    private static boolean namesLoopback(String host) {
        // Nearly every call is settled here, without a regular expression.
        if (host.startsWith("127.0.0.1:") || host.startsWith("localhost:")) {
            return true;
        }
        int colon = host.lastIndexOf(':');
        return ListenerConfig.isLoopback(colon > host.lastIndexOf(']') ? host.substring(0, colon) : host);
    }
}
