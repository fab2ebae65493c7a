/** Seeded traffic, the way its clients retry, and what became of it. Both the engine and the HTTP driver play it. */
@NullMarked
package io.headgate.sim.traffic;

import org.jspecify.annotations.NullMarked;
