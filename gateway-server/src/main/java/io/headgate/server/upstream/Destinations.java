package io.headgate.server.upstream;

import io.headgate.core.config.ChannelConfig;
import io.headgate.server.wire.Tls;
import io.netty.handler.ssl.SslContext;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The destinations of one configuration. Thread-safe. */
public final class Destinations {
    private final Map<String, String> env;
    private final Map<String, Destination> byChannel = new HashMap<>();
    private final Map<String, SslContext> byCaFile = new ConcurrentHashMap<>();
    /** One copy of each, which a connection pool then finds without comparing its parts. */
    private final Map<Origin, Origin> origins = new ConcurrentHashMap<>();

    /** Reads CA files, so it may block. Throws IllegalArgumentException, naming the cause, if one is unusable. */
    public Destinations(List<ChannelConfig> channels, Map<String, String> env) {
        this.env = env;
        channels.forEach(channel -> byChannel.put(channel.name(), prepare(channel)));
    }

    public Destination of(ChannelConfig channel) {
        Destination prepared = byChannel.get(channel.name());
        // A grant made just before a reload still names the channel as it was.
        return prepared != null && prepared.channel().equals(channel) ? prepared : prepare(channel);
    }

    private Destination prepare(ChannelConfig channel) {
        URI url = channel.endpoint().baseUrl();
        boolean secure = "https".equalsIgnoreCase(url.getScheme());
        String host = url.getHost().replaceAll("[\\[\\]]", "");
        int port = url.getPort() >= 0 ? url.getPort() : secure ? 443 : 80;
        Origin origin = secure
                ? new Origin(host, port, tls(channel.endpoint().caFile()), OutboundProxy.forHost(host, port, env))
                : new Origin(host, port, null, null);
        return new Destination(channel, origins.computeIfAbsent(origin, Function.identity()));
    }

    private SslContext tls(@Nullable String caFile) {
        return caFile == null ? Tls.defaultClient() : byCaFile.computeIfAbsent(caFile, Tls::client);
    }
}
