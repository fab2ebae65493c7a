package io.headgate.admin.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.admin.Bearer;
import io.headgate.admin.BrowserGuard;
import io.headgate.admin.GatewayControl;
import io.headgate.core.config.ListenerConfig;
import io.headgate.core.config.Secret;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;

/** Decides who may use the routes under /admin. It reads the token anew each time, so a reload can rotate it. */
public final class AdminAccess {
    private final GatewayControl gateway;
    private final boolean onLoopback;

    public AdminAccess(GatewayControl gateway, ListenerConfig listener) {
        this.gateway = gateway;
        this.onLoopback = ListenerConfig.isLoopback(listener.host());
    }

    Optional<Reply> refusal(HttpHeaders headers) {
        Secret token = gateway.config().admin().token();
        if (token != null) {
            return carries(headers, token)
                    ? Optional.empty()
                    : Optional.of(Reply.error(
                                    HttpResponseStatus.UNAUTHORIZED,
                                    "The admin token is missing or wrong. Send it as \"Authorization: Bearer <token>\".")
                            .with(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer"));
        }
        if (onLoopback
                && BrowserGuard.allows(
                        headers.get(HttpHeaderNames.HOST), headers.get(HttpHeaderNames.ORIGIN), List.of())) {
            return Optional.empty();
        }
        return Optional.of(
                Reply.error(
                        HttpResponseStatus.FORBIDDEN,
                        "With no admin.token set, the admin API answers only on loopback, to a Host of localhost or 127.0.0.1, and not to pages of another Origin."));
    }

    private static boolean carries(HttpHeaders headers, Secret token) {
        String sent = Bearer.tokenIn(headers.get(HttpHeaderNames.AUTHORIZATION, ""));
        // The comparison's time depends on the length of its first argument alone, which the caller knows.
        return sent != null
                && MessageDigest.isEqual(
                        sent.getBytes(ISO_8859_1), token.value().getBytes(UTF_8));
    }
}
