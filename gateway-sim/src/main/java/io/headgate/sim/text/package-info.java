/** Figures and tables for a terminal. */
@NullMarked
package io.headgate.sim.text;

import org.jspecify.annotations.NullMarked;
