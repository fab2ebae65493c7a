/** What the gateway has learned, on disk, so that a restart does not begin cold. */
@NullMarked
package io.headgate.server.state;

import org.jspecify.annotations.NullMarked;
