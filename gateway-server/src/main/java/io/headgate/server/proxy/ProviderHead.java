package io.headgate.server.proxy;

import io.headgate.core.call.CallSize;
import io.headgate.core.provider.ErrorBody;
import io.headgate.core.provider.Failure;
import io.headgate.core.provider.ProviderErrors;
import io.headgate.core.provider.ProviderProfile;
import io.headgate.core.provider.RateLimitHeaders;
import io.headgate.core.provider.Reading;
import io.headgate.server.provider.ErrorBodies;
import io.headgate.server.upstream.Destination;
import io.headgate.server.wire.DateHeader;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A provider's status and headers, with any header that echoes the channel's key removed.
 *
 * @param rateLimitHeaders by lower-case name
 */
record ProviderHead(int status, HttpHeaders headers, Map<String, String> rateLimitHeaders, Destination from) {
    /** These go into the usage log and the recent calls, which must stay bounded whatever a provider sends. */
    private static final int MAX_RATE_LIMIT_HEADERS = 32;

    private static final int MAX_RATE_LIMIT_CHARS = 160;

    static ProviderHead of(HttpResponse response, Destination from) {
        Map<String, String> rateLimits = new LinkedHashMap<>();
        List<CharSequence> leaking = new ArrayList<>(0);
        for (var all = response.headers().iteratorCharSequence(); all.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> header = all.next();
            CharSequence name = header.getKey();
            String value = header.getValue().toString();
            if (from.holdsSecret(value)) {
                leaking.add(name);
            } else if (RateLimitHeaders.isRelevant(name)
                    && rateLimits.size() < MAX_RATE_LIMIT_HEADERS
                    && name.length() + value.length() <= MAX_RATE_LIMIT_CHARS) {
                rateLimits.put(AsciiString.of(name).toLowerCase().toString(), value);
            }
        }
        leaking.forEach(response.headers()::remove);
        return new ProviderHead(response.status().code(), response.headers(), rateLimits, from);
    }

    List<Reading> readings() {
        if (rateLimitHeaders.isEmpty()) {
            return List.of();
        }
        ProviderProfile profile = from.channel().profile();
        boolean resetsAreDates = from.isAnthropic();
        return RateLimitHeaders.read(
                profile, rateLimitHeaders, resetsAreDates ? providerTimeMillis() : System.currentTimeMillis());
    }

    /** A date in a header is on the provider's clock, which need not agree with ours. */
    private long providerTimeMillis() {
        return DateHeader.epochMillis(headers.get(HttpHeaderNames.DATE), System.currentTimeMillis());
    }

    boolean isEventStream() {
        return contentTypeStartsWith(HttpHeaderValues.TEXT_EVENT_STREAM);
    }

    boolean isJson() {
        return contentTypeStartsWith(HttpHeaderValues.APPLICATION_JSON);
    }

    private boolean contentTypeStartsWith(AsciiString type) {
        String contentType = headers.get(HttpHeaderNames.CONTENT_TYPE);
        return contentType != null && AsciiString.regionMatchesAscii(contentType, true, 0, type, 0, type.length());
    }

    /** Reads an error body, or an error event's data. */
    ProviderError error(byte[] unmasked, CallSize call) {
        byte[] body = from.redact(unmasked);
        ErrorBody parsed = ErrorBodies.parse(body);
        Failure failure = ProviderErrors.classify(
                from.channel().profile(),
                status,
                rateLimitHeaders,
                parsed,
                call.promptTokens(),
                System.currentTimeMillis());
        if (failure.kind() == Failure.Kind.BAD_KEY) {
            return new ProviderError(
                    failure, null, "the provider refused the gateway's key for it. The caller's own key is fine.");
        }
        String cause = parsed.message().isEmpty() ? "the provider reported an error." : parsed.message();
        return new ProviderError(
                failure, status < 300 ? null : new ProviderError.Response(status, headers, body), cause);
    }
}
