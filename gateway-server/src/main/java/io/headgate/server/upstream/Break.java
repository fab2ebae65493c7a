package io.headgate.server.upstream;

import io.headgate.admin.HeaderLimits;
import io.headgate.core.provider.Failure;

/** Why a reply will not be whole. */
record Break(Failure.Kind kind, String cause) {
    static final Break INVALID = new Break(Failure.Kind.SERVER_ERROR, "its reply was cut short or is not valid HTTP");
    static final Break TOO_MANY_HEADERS = new Break(
            Failure.Kind.SERVER_ERROR,
            "its reply has more than " + HeaderLimits.MAX_COUNT + " headers, or more than " + HeaderLimits.MAX_BYTES
                    + " bytes of them");
    static final Break UNDECODABLE = new Break(Failure.Kind.SERVER_ERROR, "its reply could not be decoded");
    static final Break CLOSED = new Break(Failure.Kind.CONNECTION_LOST, "it closed the connection");
    static final Break RESET = new Break(Failure.Kind.CONNECTION_LOST, "the connection was reset");
}
