/**
 * Reads what a provider's reply says, without changing it: where its events end, whether it finished, and its usage.
 *
 * <p>Nearly every event of a stream is a piece of content that the gateway only has to count. Those are recognised from
 * a few bytes, and Jackson parses only the events that open a stream, close it, or carry usage or an error.
 */
@NullMarked
package io.headgate.server.reply;

import org.jspecify.annotations.NullMarked;
