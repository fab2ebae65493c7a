/** Immutable views of the scheduler, for the admin API, metrics and the simulator. */
@NullMarked
package io.headgate.core.status;

import org.jspecify.annotations.NullMarked;
