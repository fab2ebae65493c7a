package io.headgate.core.config;

import org.jspecify.annotations.Nullable;

/** The admin listener, and the bearer token that its API asks for. */
public record AdminConfig(ListenerConfig listener, @Nullable Secret token) {
    public static final AdminConfig DEFAULT = new AdminConfig(ListenerConfig.ADMIN_DEFAULT, null);
}
