package io.headgate.admin;

import org.jspecify.annotations.Nullable;

/** Reads bearer credentials (RFC 6750), for both listeners. */
public final class Bearer {
    private static final String SCHEME = "Bearer ";

    private Bearer() {}

    /** The token in a header's value, or null if that is of another scheme. */
    public static @Nullable String tokenIn(String credentials) {
        return credentials.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                ? credentials.substring(SCHEME.length()).strip()
                : null;
    }
}
