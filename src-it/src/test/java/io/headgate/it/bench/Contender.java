package io.headgate.it.bench;

import io.headgate.sim.traffic.SimCall;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A gateway in front of the given providers. */
interface Contender {
    String name();

    Server start(List<Upstream> upstreams, Path dir) throws IOException, InterruptedException;

    default Map<String, String> headers(SimCall call, List<Upstream> upstreams) {
        return Map.of("authorization", "Bearer " + Flood.keyOf(call.client()));
    }

    /** Whether it gets a few calls first, so that loading its code is not held against it. */
    default boolean warmedUp() {
        return true;
    }

    /** {@code tpm} is for the contenders that can be told their limits. */
    record Upstream(URI baseUrl, long tpm) {}
}
