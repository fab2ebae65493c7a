package io.headgate.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The Lua scripts beside this class. Each is sent whole, so a Redis that has restarted needs no setting up. */
enum Script {
    EXCHANGE("exchange.lua"),
    STORE_OWNERS("store-owners.lua"),
    FIND_OWNERS("find-owners.lua");

    private final String source;

    Script(String file) {
        try (InputStream in = requireNonNull(Script.class.getResourceAsStream(file), file)) {
            source = new String(in.readAllBytes(), UTF_8).replaceAll("(?m)^\\s*--.*\\n", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String source() {
        return source;
    }
}
