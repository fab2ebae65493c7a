package io.headgate.server.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** HTTP URLs. No message here quotes one, as its query may hold a key. */
final class Urls {
    private Urls() {}

    /** The URL with a lower-case scheme and host and no trailing slash; null if it is missing or wrong. */
    static @Nullable URI http(Setting setting) {
        String text = setting.text();
        if (text == null) {
            return null;
        }
        String source = String.valueOf(setting.raw()).matches("\\$\\{\\w+}") ? setting.raw() + " " : "";
        try {
            URI url = new URI(new URI(text).toASCIIString());
            String trouble = trouble(url);
            if (trouble == null) {
                return new URI((url.getScheme() + "://" + url.getRawAuthority()).toLowerCase(Locale.ROOT)
                        + url.getRawPath().replaceAll("/+$", "")
                        + (url.getRawQuery() == null || url.getRawQuery().isEmpty() ? "" : "?" + url.getRawQuery()));
            }
            setting.problem(source + trouble);
        } catch (URISyntaxException malformed) {
            setting.problem(source + "is not a URL (" + malformed.getReason().toLowerCase(Locale.ROOT)
                    + "); write it like https://host/v1");
        }
        return null;
    }

    static int port(URI url) {
        return url.getPort() >= 0 ? url.getPort() : url.getScheme().equals("https") ? 443 : 80;
    }

    private static @Nullable String trouble(URI url) {
        if (!"http".equalsIgnoreCase(url.getScheme()) && !"https".equalsIgnoreCase(url.getScheme())) {
            return "must start with http:// or https://";
        }
        if (url.getHost() == null || url.getPort() == 0 || url.getPort() > 65_535) {
            return "needs a valid host and port; a host name has only letters, digits, dots and hyphens";
        }
        if (url.getRawUserInfo() != null) {
            return "cannot hold a user name or password; use api_key or headers";
        }
        return url.getRawFragment() == null ? null : "cannot hold a #; remove it";
    }
}
