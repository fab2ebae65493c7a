/**
 * What leaves the process for later reading: the gateway's own log, the usage log and traces. None may stall a call.
 */
@NullMarked
package io.headgate.server.observe;

import org.jspecify.annotations.NullMarked;
