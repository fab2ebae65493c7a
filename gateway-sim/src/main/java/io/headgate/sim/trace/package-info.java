/** Reads recorded traffic from CSV files. */
@NullMarked
package io.headgate.sim.trace;

import org.jspecify.annotations.NullMarked;
