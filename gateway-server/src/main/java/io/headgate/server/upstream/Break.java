package io.headgate.server.upstream;

import io.headgate.core.provider.Failure;

/** Why a reply will not be whole. */
record Break(Failure.Kind kind, String cause) {
    static final Break INVALID = new Break(Failure.Kind.SERVER_ERROR, "its reply was cut short or is not valid HTTP");
    static final Break UNDECODABLE = new Break(Failure.Kind.SERVER_ERROR, "its reply could not be decoded");
    static final Break CLOSED = new Break(Failure.Kind.CONNECTION_LOST, "it closed the connection");
    static final Break RESET = new Break(Failure.Kind.CONNECTION_LOST, "the connection was reset");
}
