package io.headgate.sim.http;

import java.net.URI;
import java.util.Map;

/** Where a client sends a call: an http base URL that has a port and ends in /v1, and the headers to add. */
public record Destination(URI baseUrl, Map<String, String> headers) {
    public static Destination of(URI baseUrl, String key) {
        return new Destination(baseUrl, Map.of("authorization", "Bearer " + key));
    }
}
