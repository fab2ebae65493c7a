package io.headgate.server.config;

import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.ProxyConfig;
import io.headgate.core.config.Secret;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The proxy's and the admin API's listeners. */
final class ListenerReader {
    private static final Pattern ADDRESS = Pattern.compile("(?:(?:\\[([\\da-f:.]+)]|([\\w.-]*)):)?(\\d{1,5})");
    private static final Pattern ORIGIN = Pattern.compile("[a-z][a-z\\d+.-]*://[\\w.:\\[\\]-]+");
    private static final Set<String> EVERY_INTERFACE = Set.of("0.0.0.0", "::");

    private ListenerReader() {}

    static ProxyConfig proxy(Section root) {
        ProxyConfig defaults = ProxyConfig.DEFAULT;
        return new ProxyConfig(
                listener(root, defaults.listener()),
                origins(root.get("cors_origins")),
                (int) Quantities.bytes(root.get("max_body_size"), defaults.maxBodyBytes(), 1),
                Quantities.integer(root.get("max_connections"), defaults.maxConnections(), 1, 10_000_000),
                Quantities.duration(root.get("keep_alive_interval"), defaults.keepAliveInterval()),
                Quantities.duration(root.get("shutdown_grace"), defaults.shutdownGrace()));
    }

    static AdminConfig admin(Section admin) {
        ListenerConfig listener = listener(admin, ListenerConfig.ADMIN_DEFAULT);
        Secret token = Secrets.inlineOrFile(admin, "token");
        if (token == null && admin.loading().needsSecrets() && !ListenerConfig.isLoopback(listener.host())) {
            Setting file = admin.get("token_file");
            (file.isGiven() ? file : admin.get("token"))
                    .problem("is needed because the admin listener is not on loopback; set a token, or listen on"
                            + " 127.0.0.1");
        }
        return new AdminConfig(listener, token);
    }

    static boolean overlap(ListenerConfig one, ListenerConfig other) {
        return one.port() != 0
                && one.port() == other.port()
                && (isSameHost(one.host(), other.host())
                        || EVERY_INTERFACE.contains(one.host())
                        || EVERY_INTERFACE.contains(other.host()));
    }

    /** Whether a call to {@code url} would arrive at this listener, as far as the names show. */
    static boolean answers(ListenerConfig listener, URI url) {
        String host = url.getHost().replaceAll("[\\[\\]]", "");
        return listener.port() == Urls.port(url)
                && (isSameHost(listener.host(), host)
                        || (EVERY_INTERFACE.contains(listener.host()) && ListenerConfig.isLoopback(host)));
    }

    private static boolean isSameHost(String one, String other) {
        return one.replace("localhost", "127.0.0.1").equals(other.replace("localhost", "127.0.0.1"));
    }

    private static ListenerConfig listener(Section section, ListenerConfig defaults) {
        Setting listen = section.get("listen");
        ListenerConfig.Tls tls = tls(section.get("tls"));
        String text = listen.text();
        if (text != null) {
            Matcher address = ADDRESS.matcher(text.toLowerCase(Locale.ROOT));
            if (address.matches() && Integer.parseInt(address.group(3)) <= 65_535) {
                String host = address.group(1) != null
                        ? address.group(1)
                        : Objects.requireNonNullElse(address.group(2), defaults.host());
                return new ListenerConfig(host.isEmpty() ? "0.0.0.0" : host, Integer.parseInt(address.group(3)), tls);
            }
            listen.expected("a host and a port up to 65535, such as 127.0.0.1:8080 or \"[::1]:8080\"");
        }
        return new ListenerConfig(defaults.host(), defaults.port(), tls);
    }

    private static ListenerConfig.@Nullable Tls tls(Setting setting) {
        if (!setting.isGiven()) {
            return null;
        }
        Section tls = setting.section();
        return new ListenerConfig.Tls(
                requiredPem(tls.get("cert_file"), "CERTIFICATE"), requiredPem(tls.get("key_file"), "PRIVATE KEY"));
    }

    private static String requiredPem(Setting setting, String kind) {
        String path = Secrets.pemFile(setting, kind);
        if (path == null && (!setting.isGiven() || setting.loading().needsSecrets())) {
            setting.problem("is missing; TLS needs both cert_file and key_file");
        }
        return Objects.requireNonNullElse(path, "");
    }

    private static List<String> origins(Setting setting) {
        List<String> origins = new ArrayList<>();
        for (Setting item : setting.items()) {
            // Browsers send an origin in lower case, with no path and no default port.
            String origin = Objects.requireNonNullElse(item.text(), "")
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("/+$", "")
                    .replaceAll("^(https://.*):443$|^(http://.*):80$", "$1$2");
            if (!origin.equals("*") && !ORIGIN.matcher(origin).matches()) {
                item.expected("a whole origin with no path, such as https://app.example.com");
            }
            origins.add(origin);
        }
        return List.copyOf(origins);
    }
}
