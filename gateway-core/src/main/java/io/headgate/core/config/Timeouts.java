package io.headgate.core.config;

import java.time.Duration;

/**
 * How long a provider may take. Keep-alive comments, pings and empty deltas reset none of these.
 *
 * @param connect DNS, TCP, proxy and TLS together
 * @param firstByte from sending to the response headers; a call that is not streamed does all its work in this time
 * @param firstToken from a stream's headers to its first content
 * @param idle between two pieces of content
 */
public record Timeouts(Duration connect, Duration firstByte, Duration firstToken, Duration idle) {
    /** Ten minutes is the official SDKs' own timeout; a reasoning model can be silent for most of it. */
    public static final Timeouts DEFAULT =
            new Timeouts(Duration.ofSeconds(5), Duration.ofMinutes(10), Duration.ofMinutes(10), Duration.ofMinutes(10));
}
