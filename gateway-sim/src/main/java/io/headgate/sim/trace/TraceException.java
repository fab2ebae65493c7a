package io.headgate.sim.trace;

import java.nio.file.Path;

/** Recorded traffic cannot be used. The message names the place, the cause and the fix. */
public final class TraceException extends Exception {
    private static final long serialVersionUID = 1;

    public TraceException(String message) {
        super(message);
    }

    public TraceException(Path file, long line, String problem) {
        super(file + ":" + line + ": " + problem);
    }

    /** A value from the file, made safe to print. */
    public static String quote(String value) {
        String shortened = value.length() > 60 ? value.substring(0, 60) + "..." : value;
        return "\"" + shortened.replaceAll("\\p{Cc}", "?") + "\"";
    }
}
