/** Replays recorded traffic against a config on a virtual clock. */
@NullMarked
package io.headgate.server.simulate;

import org.jspecify.annotations.NullMarked;
