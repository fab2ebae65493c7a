package io.headgate.server.request;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.ThreadLocalRandom;

/**
 * An error that the gateway itself gives a caller.
 *
 * @param reason from a fixed set; it is the error's code, the x-headgate-reason header and a metric label
 * @param retryAfterNanos when to try again, or -1 when trying again will not help
 */
public record Refusal(int status, String reason, String message, long retryAfterNanos) {
    private static final int MAX_QUOTED_CHARS = 200;

    public static Refusal permanent(int status, String reason, String message) {
        return new Refusal(status, reason, message, -1);
    }

    public static Refusal busy(String reason, String message) {
        return new Refusal(503, reason, message, jitteredHintNanos());
    }

    /** Spread over a few seconds, since SDKs follow a hint exactly and a crowd would return together. */
    public static long jitteredHintNanos() {
        return MILLISECONDS.toNanos(ThreadLocalRandom.current().nextLong(1000, 4000));
    }

    public static Refusal badRequest(String message) {
        return permanent(400, "bad_request", message);
    }

    public static Refusal tooLarge(int maxBodyBytes) {
        return permanent(
                413, "body_too_large", "The request body is larger than the limit of " + maxBodyBytes + " bytes.");
    }

    public static Refusal outOfMemory() {
        return busy("memory_full", "The gateway holds as many request bodies as it may. Try again shortly.");
    }

    /** A caller's text, short enough to repeat in a message. */
    public static String quote(String text) {
        return "'" + (text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text) + "'";
    }
}
