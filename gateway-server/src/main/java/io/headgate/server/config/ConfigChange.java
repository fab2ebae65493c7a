package io.headgate.server.config;

import io.headgate.core.config.AdminConfig;
import io.headgate.core.config.GatewayConfig;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.ProxyConfig;
import io.headgate.core.config.StorageConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What a running gateway can take from a config that was just loaded. */
record ConfigChange(GatewayConfig running, GatewayConfig loaded) {

    /** Why a config that is valid in itself must not replace the running one: it may be the top of a cut file. */
    List<String> dangers(String file, String runningDocument, String loadedDocument) {
        List<String> dangers = new ArrayList<>();
        if (isCutInsideALine(runningDocument, loadedDocument)) {
            dangers.add(file + ":" + loadedDocument.lines().count() + ": the file is the last one cut short inside"
                    + " this line; if it is whole, end it with a line break");
        }
        // Also on loopback, where a reverse proxy on the same machine may be letting the world in.
        if (loaded.policy().clients().isEmpty() && !running.policy().clients().isEmpty()) {
            dangers.add(file + ": clients: all are gone, so any key would be accepted; put one back, or restart the"
                    + " gateway if that is intended");
        }
        if (loaded.admin().token() == null && running.admin().token() != null) {
            dangers.add(file + ": admin.token: is gone, so the admin API would be open; put it back, or restart the"
                    + " gateway if that is intended");
        }
        return dangers;
    }

    /** The loaded config, with the running value of each setting in {@link #needsRestart}. */
    GatewayConfig applicable() {
        ProxyConfig proxy = loaded.proxy();
        return new GatewayConfig(
                new ProxyConfig(
                        listener(running.proxy().listener(), proxy.listener()),
                        proxy.corsOrigins(),
                        proxy.maxBodyBytes(),
                        proxy.maxConnections(),
                        proxy.keepAliveInterval(),
                        proxy.shutdownGrace()),
                new AdminConfig(
                        listener(running.admin().listener(), loaded.admin().listener()),
                        loaded.admin().token()),
                loaded.policy(),
                loaded.prices(),
                running.storage(),
                running.cluster(),
                running.otlpEndpoint());
    }

    List<String> needsRestart() {
        List<String> keys = new ArrayList<>();
        addChanged(keys, "", running.proxy().listener(), loaded.proxy().listener());
        addChanged(keys, "admin.", running.admin().listener(), loaded.admin().listener());
        StorageConfig was = running.storage();
        StorageConfig now = loaded.storage();
        addIf(keys, "data_dir", !was.dataDir().equals(now.dataDir()));
        addIf(keys, "usage_log.path", !Objects.equals(was.usageLog(), now.usageLog()));
        addIf(keys, "usage_log.max_file_size", was.usageLogMaxFileBytes() != now.usageLogMaxFileBytes());
        addIf(keys, "usage_log.max_total_size", was.usageLogMaxTotalBytes() != now.usageLogMaxTotalBytes());
        addIf(keys, "cluster", !Objects.equals(running.cluster(), loaded.cluster()));
        addIf(keys, "tracing", !Objects.equals(running.otlpEndpoint(), loaded.otlpEndpoint()));
        return keys;
    }

    private static boolean isCutInsideALine(String whole, String part) {
        return whole.endsWith("\n")
                && !part.endsWith("\n")
                && whole.startsWith(part)
                && !whole.substring(part.length(), whole.indexOf('\n', part.length()))
                        .isBlank();
    }

    /** A new certificate is taken; the address, and whether there is TLS at all, stay. */
    private static ListenerConfig listener(ListenerConfig was, ListenerConfig now) {
        return was.tls() == null || now.tls() == null ? was : new ListenerConfig(was.host(), was.port(), now.tls());
    }

    private static void addChanged(List<String> keys, String prefix, ListenerConfig was, ListenerConfig now) {
        addIf(keys, prefix + "listen", !was.host().equals(now.host()) || was.port() != now.port());
        addIf(keys, prefix + "tls", (was.tls() == null) != (now.tls() == null));
    }

    private static void addIf(List<String> keys, String key, boolean changed) {
        if (changed) {
            keys.add(key);
        }
    }
}
