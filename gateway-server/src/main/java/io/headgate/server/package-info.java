/** The wiring. {@link io.headgate.server.Gateway} is the place to start reading; calls run in the proxy package. */
@NullMarked
package io.headgate.server;

import org.jspecify.annotations.NullMarked;
