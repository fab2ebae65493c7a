/** Small tools that both sides of the data path use: the transport, timers, message heads and byte searches. */
@NullMarked
package io.headgate.server.wire;

import org.jspecify.annotations.NullMarked;
