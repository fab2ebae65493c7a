package io.headgate.server.upstream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headgate.core.config.ChannelConfig;
import io.headgate.core.config.Endpoint;
import io.headgate.core.config.Secret;
import io.headgate.core.provider.Dialect;
import io.headgate.core.provider.Profiles;
import io.headgate.server.wire.HeadWriter;
import io.headgate.server.wire.HeaderFilter;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.URI;
import java.net.URLEncoder;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A channel made ready for sending: its origin, its headers, and the care that its key needs. Immutable. */
public final class Destination {
    /** A shorter key is a placeholder such as "none", and masking it would only mangle error messages. */
    private static final int SHORTEST_REAL_KEY = 8;

    /**
     * The caller's credentials, and what belongs to them: its organisation would not match the channel's key. Origin
     * goes because providers refuse browsers, and the encodings because the gateway has to read both bodies.
     */
    private static final HeaderFilter CALLER_ONLY = HeaderFilter.HOP_BY_HOP
            .alsoDropping(List.of(
                    "host",
                    "authorization",
                    "x-api-key",
                    "api-key",
                    "x-goog-api-key",
                    "cookie",
                    "openai-organization",
                    "openai-project",
                    "origin",
                    "referer",
                    "forwarded",
                    "cf-connecting-ip",
                    "true-client-ip",
                    "x-real-ip",
                    "expect",
                    "accept-encoding",
                    "content-encoding"))
            // A sign-on proxy in front adds the user's identity and tokens.
            .alsoDroppingPrefixes("x-forwarded-", "x-auth-request-", "x-amzn-oidc-", "cf-access-", "x-goog-iap-");

    private final ChannelConfig channel;
    private final Origin origin;
    private final HeaderFilter callerHeaders;
    private final Map<Dialect, byte[]> ownHeaders = new EnumMap<>(Dialect.class);
    private final List<String> secrets;
    private final int shortestSecret;

    Destination(ChannelConfig channel, Origin origin) {
        this.channel = channel;
        this.origin = origin;
        Endpoint endpoint = channel.endpoint();
        callerHeaders = CALLER_ONLY.alsoDropping(endpoint.headers().keySet());
        for (Dialect dialect : Dialect.values()) {
            ownHeaders.put(dialect, ownHeaders(dialect));
        }
        secrets = credentials(endpoint)
                .flatMap(Destination::spellings)
                .filter(secret -> secret.length() >= SHORTEST_REAL_KEY)
                .distinct()
                .toList();
        shortestSecret = secrets.stream().mapToInt(String::length).min().orElse(Integer.MAX_VALUE);
    }

    /** The key, and the headers and base URL parameters that are named like one. */
    private static Stream<String> credentials(Endpoint endpoint) {
        Map<String, String> named = new HashMap<>();
        endpoint.headers().forEach((name, value) -> named.put(name, value.value()));
        new QueryStringDecoder(endpoint.baseUrl())
                .parameters()
                .forEach((name, values) -> named.put("?" + name, values.getFirst()));
        named.keySet().removeIf(name -> !name.matches("(?i).*(auth|key|token|secret|sig|code|pass).*"));
        return Stream.concat(Stream.ofNullable(endpoint.apiKey()).map(Secret::value), named.values().stream());
    }

    /** As a provider might echo it: without its scheme word, and escaped for JSON or a URL. */
    private static Stream<String> spellings(String credential) {
        String bare = credential.substring(credential.lastIndexOf(' ') + 1);
        return Stream.of(bare, bare.replace("/", "\\/"), bare.replace("=", "\\u003d"), URLEncoder.encode(bare, UTF_8));
    }

    private byte[] ownHeaders(Dialect dialect) {
        Endpoint endpoint = channel.endpoint();
        URI url = endpoint.baseUrl();
        HttpHeaders headers = new DefaultHttpHeaders()
                .set(HttpHeaderNames.HOST, url.getPort() < 0 ? url.getHost() : url.getHost() + ":" + url.getPort())
                .set(HttpHeaderNames.ACCEPT_ENCODING, HttpHeaderValues.IDENTITY);
        Secret key = endpoint.apiKey();
        if (key != null) {
            Map.Entry<String, String> credential = channel.profile().credential(dialect, key);
            headers.set(credential.getKey(), credential.getValue());
        }
        endpoint.headers().forEach((name, value) -> headers.set(name, value.value()));
        HeadWriter lines = HeadWriter.start();
        headers.forEach(header -> lines.header(header.getKey(), header.getValue()));
        return lines.toLines();
    }

    /** Anthropic's own API, and not just one that takes its dialect. */
    public boolean isAnthropic() {
        return channel.profile().name().equals(Profiles.ANTHROPIC.name());
    }

    public ChannelConfig channel() {
        return channel;
    }

    public Origin origin() {
        return origin;
    }

    /** Starts a request's head. The caller adds the framing and finishes it. */
    public HeadWriter head(HttpMethod method, String target, Dialect dialect, HttpHeaders fromCaller) {
        HeadWriter head = HeadWriter.start()
                .text(method.asciiName())
                .text(" ")
                .text(target)
                .text(" HTTP/1.1")
                .endLine()
                .lines(requireNonNull(ownHeaders.get(dialect)));
        callerHeaders.copy(fromCaller, head);
        return head;
    }

    public boolean holdsSecret(String text) {
        if (text.length() < shortestSecret) {
            return false;
        }
        for (String secret : secrets) {
            if (text.contains(secret)) {
                return true;
            }
        }
        return false;
    }

    /** The same bytes, with the channel's key masked wherever the provider echoed it. */
    public byte[] redact(byte[] error) {
        String text = new String(error, ISO_8859_1);
        for (String secret : secrets) {
            text = text.replace(secret, Secret.MASK);
        }
        return text.getBytes(ISO_8859_1);
    }
}
